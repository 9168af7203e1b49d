/** Facts about the API that its Go packages do not state. test/catalog.test.ts holds them against real servers. */

import { minorOf } from '../src/formats/release.js';
import { definitionOf, fieldsOf, type Model } from '../src/schema/model.js';

/** Kinds that servers dropped earlier than their lifecycle markers say, or with none, and the first release without. */
const DROPPED: readonly (readonly [kinds: RegExp, release: string])[] = [
  [/^api\/apps\/v1beta[12]\./, '1.16'],
  [/^api\/extensions\/v1beta1\.(?!Ingress$)/, '1.16'],
  [/^api\/discovery\/v1alpha1\./, '1.17'],
  [/^api\/rbac\/v1alpha1\./, '1.23'],
  [/^api\/scheduling\/v1alpha1\.PriorityClass$/, '1.23'],
  [/^api\/storage\/v1alpha1\.VolumeAttachment$/, '1.23'],
  [/^api\/node\/v1alpha1\./, '1.24'],
  [/^api\/networking\/v1alpha1\.(?:IPAddress|ServiceCIDR)$/, '1.31'],
];

/** Fields that the server's defaulting code fills in, whatever the other fields say. */
const DEFAULTED: Record<string, string> = {
  'api/apps/v1.DaemonSetSpec': 'revisionHistoryLimit',
  'api/apps/v1.DaemonSetUpdateStrategy': 'type',
  'api/apps/v1.DeploymentSpec': 'progressDeadlineSeconds replicas revisionHistoryLimit',
  'api/apps/v1.DeploymentStrategy': 'type',
  'api/apps/v1.ReplicaSetSpec': 'replicas',
  'api/apps/v1.StatefulSetSpec': 'podManagementPolicy replicas revisionHistoryLimit',
  'api/apps/v1.StatefulSetUpdateStrategy': 'type',
  'api/autoscaling/v1.HorizontalPodAutoscalerSpec': 'minReplicas',
  'api/autoscaling/v2.HorizontalPodAutoscalerSpec': 'minReplicas',
  'api/batch/v1.CronJobSpec': 'concurrencyPolicy failedJobsHistoryLimit successfulJobsHistoryLimit suspend',
  'api/core/v1.Container': 'imagePullPolicy terminationMessagePath terminationMessagePolicy',
  'api/core/v1.ContainerPort': 'protocol',
  'api/core/v1.PersistentVolumeClaimSpec': 'volumeMode',
  'api/core/v1.PodSpec': 'dnsPolicy restartPolicy schedulerName securityContext terminationGracePeriodSeconds',
  'api/core/v1.Probe': 'failureThreshold periodSeconds successThreshold timeoutSeconds',
  'api/core/v1.Secret': 'type',
  'api/core/v1.ServicePort': 'protocol targetPort',
  'api/core/v1.ServiceSpec': 'sessionAffinity type',
  'api/networking/v1.NetworkPolicySpec': 'policyTypes',
  'api/storage/v1.StorageClass': 'reclaimPolicy volumeBindingMode',
};

export function applyCorrections(model: Model, release: string): void {
  dropMachinery(model);
  addBindings(model);
  markUnserved(model, release);
  markDefaulted(model);
}

/** These types are Go's way of handling objects, and never appear in one. */
function dropMachinery(model: Model): void {
  const machinery = {
    'apimachinery/runtime': ['Identifier', 'KubeTypes', 'NegotiateError', 'Pair', 'SimpleAllocator'],
    'apimachinery/watch': ['FullChannelBehavior'],
    'apimachinery/api/resource': ['Format', 'Scale'],
    'apimachinery/util/intstr': ['Type'],
  };
  for (const [path, names] of Object.entries(machinery)) for (const name of names) delete model[path]?.[name];
}

/** No client is generated for it, since it can only be created. */
function addBindings(model: Model): void {
  const binding = definitionOf(model, 'api/core/v1.Binding');
  if (binding) binding.resource = { plural: 'bindings', namespaced: true };
}

function markUnserved(model: Model, release: string): void {
  for (const [path, module] of Object.entries(model)) {
    for (const [name, definition] of Object.entries(module)) {
      if (!definition.resource) continue;
      const dropped = DROPPED.find(([kinds]) => kinds.test(`${path}.${name}`))?.[1];
      if (dropped) definition.lifecycle = { ...definition.lifecycle, removed: dropped };
      const removed = definition.lifecycle?.removed;
      if (removed && minorOf(removed) <= minorOf(release)) definition.resource.served = false;
    }
  }
}

function markDefaulted(model: Model): void {
  for (const [id, names] of Object.entries(DEFAULTED)) {
    const fields = fieldsOf(definitionOf(model, id));
    for (const name of names.split(' ')) if (fields[name]) fields[name].filled = true;
  }
}
