import type {
  LabelSelector,
  LabelSelectorRequirement,
  ObjectMeta,
  OwnerReference,
} from '../../generated/apimachinery/apis/meta/v1.js';
import type { Check } from '../field-context.js';
import {
  asPrefix,
  caseless,
  dnsLabel,
  labels,
  labelValue,
  letterLabel,
  pathSegment,
  qualifiedName,
  subdomain,
} from './forms.js';
import { all, atMost, demand, each, entries, forbid, known, must, rules, type RuleSet, since } from './vocabulary.js';

const ANNOTATION_BYTES = 256 * 1024;

export const annotations = all<Record<string, string>>(
  entries(caseless(qualifiedName)),
  must(
    'too-long',
    'must have at most 256 KiB in all',
    (map) =>
      Object.entries(map).reduce((sum, [key, value]) => sum + key.length + Buffer.byteLength(value), 0) <=
      ANNOTATION_BYTES,
  ),
);

export const labelsAndAnnotations: Check<ObjectMeta> = (metadata, at) => {
  if (metadata.labels) labels(metadata.labels, at.in('labels'));
  if (metadata.annotations) annotations(metadata.annotations, at.in('annotations'));
};

/** The metadata of an object inside a custom resource. */
export const embeddedMetadata: Check<ObjectMeta> = (metadata, at) => {
  if (metadata.name) pathSegment(metadata.name, at.in('name'));
  labelsAndAnnotations(metadata, at);
};

export const finalizer = must<string>('finalizer', 'must have a domain, such as example.com/cleanup', (name) =>
  /\/|^(?:kubernetes|orphan|foregroundDeletion)$/.test(name),
);

/** Any other kind's name is a DNS subdomain. */
const NAME_RULES: Record<string, Check<string>> = {
  Namespace: dnsLabel,
  Service: (name, at) => (at.since(36) ? dnsLabel : letterLabel)(name, at),
  StatefulSet: (name, at) => (at.since(27) ? dnsLabel : subdomain)(name, at),
  CronJob: all(subdomain, atMost(52)),

  ...Object.fromEntries(
    [
      'Role',
      'RoleBinding',
      'ClusterRole',
      'ClusterRoleBinding',
      'PodDisruptionBudget',
      'APIService',
      'CertificateSigningRequest',
      'Event',
      'IPAddress',
      'ClusterTrustBundle',
      'LeaseCandidate',
    ].map((kind) => [kind, pathSegment]),
  ),
};

/** These kinds take a finalizer with no domain. */
const ANY_FINALIZER =
  /^(?:CustomResourceDefinition|APIService|PodDisruptionBudget|RuntimeClass|Lease|Event|CertificateSigningRequest|.*(?:WebhookConfiguration|AdmissionPolicy.*))$/;

/** The metadata of a whole object, as opposed to a template's. */
export function objectMetadata({ namespaced, custom }: { namespaced: boolean; custom: boolean }): Check<ObjectMeta> {
  return (metadata, at) => {
    const { name, generateName, namespace, ownerReferences, finalizers } = metadata;
    const { kind } = at.validation;
    const nameRule = (!custom && NAME_RULES[kind]) || subdomain;
    if (name) nameRule(name, at.in('name'));
    else if (!generateName && kind !== 'LimitRange') at.in('name').error('required', 'is required');
    if (generateName) asPrefix(kind === 'CronJob' ? subdomain : nameRule)(generateName, at.in('generateName'));
    if (namespace && namespaced) dnsLabel(namespace, at.in('namespace'));
    labelsAndAnnotations(metadata, at);
    if (ownerReferences) owners(ownerReferences, at.in('ownerReferences'));
    if (!finalizers) return;
    each(custom || ANY_FINALIZER.test(kind) ? qualifiedName : all(qualifiedName, finalizer))(
      finalizers,
      at.in('finalizers'),
    );
    if (finalizers.includes('orphan') && finalizers.includes('foregroundDeletion'))
      at.in('finalizers').error('exclusive', 'cannot have both orphan and foregroundDeletion');
  };
}

const owners = all<OwnerReference[]>(
  each((owner, at) => {
    demand(owner, at, 'of an owner', 'apiVersion', 'kind', 'name', 'uid');
    if (/\/$|\/.*\//.test(owner.apiVersion))
      at.in('apiVersion').error('api-version', 'must be a version, or a group and a version');
  }),
  // The server drops exact repeats first.
  must(
    'exclusive',
    'can have only one controller',
    (items) => new Set(items.filter(({ controller }) => controller).map((owner) => JSON.stringify(owner))).size < 2,
  ),
);

export const valuesFitOperator: Check<{ operator: string; values?: string[] }> = (requirement, at) => {
  const { operator } = requirement;
  if (operator === 'In' || operator === 'NotIn') demand(requirement, at, `with the operator ${operator}`, 'values');
  if (operator === 'Exists' || operator === 'DoesNotExist')
    forbid(requirement, at, `with the operator ${operator}`, 'values');
};

export function matchesSelector(
  { matchLabels = {}, matchExpressions = [] }: LabelSelector,
  found: Record<string, string> = {},
): boolean {
  for (const key in matchLabels) if (found[key] !== matchLabels[key]) return false;
  return matchExpressions.every(({ key, operator, values = [] }) => {
    const has =
      Object.hasOwn(found, key) &&
      (operator.endsWith('Exists') || operator === 'DoesNotExist' || values.includes(found[key] ?? ''));
    return operator === 'In' || operator === 'Exists' ? has : !has;
  });
}

export const metaRules: RuleSet = {
  LabelSelector: rules<LabelSelector>({ matchLabels: labels }),
  LabelSelectorRequirement: rules<LabelSelectorRequirement>(
    { key: qualifiedName, operator: known, values: since(27, each(labelValue)) },
    valuesFitOperator,
  ),
};
