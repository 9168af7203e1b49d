/** How each kind's shape and defaults changed when its API version was replaced. Any other kind changed only its version. */

import { splitApiVersion } from '../../objects/identity.js';
import { fieldAt, type Fields, isFields, type Manifest } from '../../objects/object.js';
import { convertDefinition } from './crds.js';
import { child, type Conversion, itemsAt, rename } from './editing.js';

const NO_LIMIT = 2 ** 31 - 1;
const SCALABLE = new Set<unknown>(['Deployment', 'StatefulSet', 'ReplicaSet']);
const OLD_WORKLOAD_APIS = new Set<unknown>([undefined, 'extensions/v1beta1', 'apps/v1beta1', 'apps/v1beta2']);

const workload: Conversion = (object) => {
  const { apiVersion, kind } = object;
  const spec = child(object, 'spec');
  const labels = fieldAt(spec, 'template', 'metadata', 'labels');
  if (isFields(labels)) spec.selector ??= { matchLabels: { ...labels } };
  delete spec.rollbackTo;
  delete spec.templateGeneration;
  if (apiVersion === 'apps/v1beta2' || kind === 'ReplicaSet') return;
  if (kind !== 'Deployment') child(spec, 'updateStrategy').type ??= 'OnDelete';
  else if (apiVersion === 'apps/v1beta1') spec.revisionHistoryLimit ??= 2;
  else {
    spec.revisionHistoryLimit ??= NO_LIMIT;
    spec.progressDeadlineSeconds ??= NO_LIMIT;
    if (fieldAt(spec, 'strategy', 'type') === 'Recreate') return;
    const rolling = child(child(spec, 'strategy'), 'rollingUpdate');
    rolling.maxSurge ??= 1;
    rolling.maxUnavailable ??= 1;
  }
};

const ingress: Conversion = (object, { to }) => {
  if (to !== 'networking.k8s.io/v1') return;
  const spec = child(object, 'spec');
  const paths = itemsAt(spec, 'rules').flatMap((rule) => itemsAt(rule.http, 'paths'));
  for (const path of paths) path.pathType ??= 'ImplementationSpecific';
  for (const backend of [spec, ...paths].map((holder) => holder.backend).filter(isFields)) {
    const { serviceName: name, servicePort: port } = backend;
    if (name !== undefined)
      backend.service = { name, port: typeof port === 'string' ? { name: port } : { number: port } };
    delete backend.serviceName;
    delete backend.servicePort;
  }
  rename(spec, 'backend', 'defaultBackend');
};

const autoscaler: Conversion = (object) => {
  delete object.status;
  for (const metric of object.apiVersion === 'autoscaling/v2beta1' ? itemsAt(object.spec, 'metrics') : []) {
    for (const [type, source] of Object.entries(metric)) {
      if (!isFields(source)) continue;
      const {
        targetAverageUtilization: averageUtilization,
        targetValue: value,
        metricName: name,
        selector = source.metricSelector,
        averageValue = source.targetAverageValue,
      } = source;
      if (type === 'object') rename(source, 'target', 'describedObject');
      for (const old of [
        'targetAverageUtilization',
        'targetAverageValue',
        'targetValue',
        'averageValue',
        'metricName',
        'selector',
        'metricSelector',
      ])
        delete source[old];
      if (name !== undefined) source.metric = { name, ...(selector !== undefined && { selector }) };
      if (averageUtilization !== undefined) source.target = { type: 'Utilization', averageUtilization };
      else
        source.target = {
          type: averageValue === undefined ? 'Value' : 'AverageValue',
          ...(value !== undefined && { value }),
          ...(averageValue !== undefined && { averageValue }),
        };
    }
  }
};

const webhooks: Conversion = (object, { note }) => {
  for (const webhook of itemsAt(object, 'webhooks')) {
    webhook.admissionReviewVersions ??= ['v1beta1'];
    webhook.failurePolicy ??= 'Ignore';
    webhook.matchPolicy ??= 'Exact';
    webhook.timeoutSeconds ??= 30;
    if (webhook.sideEffects === 'None' || webhook.sideEffects === 'NoneOnDryRun') continue;
    webhook.sideEffects = 'NoneOnDryRun';
    note(`${String(webhook.name)} must now say that it has no side effects in a dry run; make sure that it has none`);
  }
};

/** An empty selector used to select no pod. Now it selects all, and only a missing one selects none. */
const budget: Conversion = ({ spec }) => {
  if (
    isFields(spec) &&
    Object.keys({ ...(fieldAt(spec, 'selector', 'matchLabels') as Fields) }).length +
      itemsAt(spec.selector, 'matchExpressions').length ===
      0
  )
    delete spec.selector;
};

const binding: Conversion = (object) => {
  for (const subject of itemsAt(object, 'subjects')) {
    delete subject.apiVersion;
    if (object.apiVersion.endsWith('alpha1') && subject.kind === 'User' && subject.name === '*')
      Object.assign(subject, { kind: 'Group', name: 'system:authenticated' });
  }
};

const slice: Conversion = (object, { note }) => {
  for (const endpoint of itemsAt(object, 'endpoints')) {
    const {
      'kubernetes.io/hostname': nodeName,
      'topology.kubernetes.io/zone': zone,
      ...others
    } = isFields(endpoint.topology) ? endpoint.topology : {};
    delete endpoint.topology;
    if (nodeName !== undefined) endpoint.nodeName ??= nodeName;
    if (zone !== undefined) endpoint.zone = zone;
    for (const key of Object.keys(others)) note(`the topology key ${key} can no longer be written, and is dropped`);
  }
};

const priorityLevel: Conversion = ({ apiVersion, spec }, { to }) => {
  const limited = fieldAt(spec, 'limited');
  if (!isFields(limited) || /v1beta[12]$/.test(to)) return;
  rename(limited, 'assuredConcurrencyShares', 'nominalConcurrencyShares');
  // Zero used to ask for the default.
  if (limited.nominalConcurrencyShares === 0 && apiVersion !== to) delete limited.nominalConcurrencyShares;
};

const runtimeClass: Conversion = (object) => {
  if (!isFields(object.spec)) return;
  Object.assign(object, object.spec);
  delete object.spec;
  rename(object, 'runtimeHandler', 'handler');
};

const signingRequest: Conversion = (object) => {
  child(object, 'spec').usages ??= ['digital signature', 'key encipherment'];
};

const accessReview: Conversion = (object) => rename(child(object, 'spec'), 'group', 'groups');

export const CONVERSIONS = new Map<string, Conversion>(
  Object.entries({
    Deployment: workload,
    DaemonSet: workload,
    ReplicaSet: workload,
    StatefulSet: workload,
    Ingress: ingress,
    HorizontalPodAutoscaler: autoscaler,
    CustomResourceDefinition: convertDefinition,
    MutatingWebhookConfiguration: webhooks,
    ValidatingWebhookConfiguration: webhooks,
    PodDisruptionBudget: budget,
    RoleBinding: binding,
    ClusterRoleBinding: binding,
    EndpointSlice: slice,
    PriorityLevelConfiguration: priorityLevel,
    RuntimeClass: runtimeClass,
    CertificateSigningRequest: signingRequest,
    SubjectAccessReview: accessReview,
    LocalSubjectAccessReview: accessReview,
  }),
);

/** Updates an object's references to other objects' APIs. This applies even if the object's own API version stays. */
export function updateMentions(object: Manifest, note: (message: string) => void): void {
  const target = object.kind === 'HorizontalPodAutoscaler' ? fieldAt(object, 'spec', 'scaleTargetRef') : undefined;
  if (isFields(target) && SCALABLE.has(target.kind) && OLD_WORKLOAD_APIS.has(target.apiVersion))
    target.apiVersion = 'apps/v1';
  if (splitApiVersion(object.apiVersion).group !== 'rbac.authorization.k8s.io') return;
  const has = (rule: Fields, field: string, value: string): boolean =>
    Array.isArray(rule[field]) && rule[field].includes(value);
  const rules = itemsAt(object, 'rules');
  for (const [resource, group] of Object.entries({
    deployments: 'apps',
    daemonsets: 'apps',
    replicasets: 'apps',
    ingresses: 'networking.k8s.io',
    networkpolicies: 'networking.k8s.io',
  })) {
    const grants = (name: string): boolean =>
      rules.some((rule) => has(rule, 'apiGroups', name) && has(rule, 'resources', resource));
    if (grants('extensions') && !grants(group))
      note(`it grants ${resource} only in the group extensions; to keep that RBAC permission, add ${group}`);
  }
}
