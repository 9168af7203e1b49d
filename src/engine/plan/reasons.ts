/** Why the API server could not be asked about a change. The code compares the keys, and a plan shows the messages. */
export const UNVERIFIED_BECAUSE = {
  'read-only': 'the plan is read-only',
  'kind-not-served': 'its kind is not served yet',
  'version-not-served': 'its version is not served yet',
  'no-namespace': 'its namespace does not exist yet',
  'crd-changes': 'its CustomResourceDefinition changes in this run',
  'needs-earlier-writes': 'it needs objects that this run has yet to write',
  'denial-may-lift': 'what denies it now changes in this run',
  'still-allocated': 'what it needs is not free yet',
  'webhook-unavailable': 'an admission webhook did not answer the dry run',
  'deletion-failed': 'the dry run of its deletion failed',
} as const;

export type UnverifiedReason = keyof typeof UNVERIFIED_BECAUSE;
