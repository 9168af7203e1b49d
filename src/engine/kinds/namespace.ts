import { groupKindOf, type Identity, type IdentityKey, identityOf, keyOf } from '../../objects/identity.js';
import type { LiveObject } from '../model/live.js';
import { MEMBER_LABEL } from '../model/names.js';

/** What Kubernetes, OpenShift, Istio or running programs put into a namespace, with no ownerReference to say so. */
const AUTOMATIC = [
  /^ServiceAccount\/(?:default|builder|deployer)$/,
  /^ConfigMap\/(?:kube-root-ca\.crt|openshift-service-ca\.crt|istio-ca-root-cert)$/,
  /^RoleBinding\.rbac\.authorization\.k8s\.io\/system:(?:image-pullers|image-builders|deployers)$/,
  /^Lease\.coordination\.k8s\.io\//,
];

/** Whether the cluster itself made an object, as it does in every new Namespace. */
export function isClusterMade(object: LiveObject): boolean {
  const { name, labels, managedFields = [] } = object.metadata;
  const id = `${groupKindOf(identityOf(object))}/${name}`;
  return (
    (managedFields.length > 0 && managedFields.every(({ manager }) => manager === 'kube-controller-manager')) ||
    (labels?.[MEMBER_LABEL] === undefined && AUTOMATIC.some((pattern) => pattern.test(id)))
  );
}

export function namespaceKey(name: string): IdentityKey {
  return keyOf({ group: '', kind: 'Namespace', namespace: '', name });
}

/** The API server refuses to delete these. */
export function isUndeletable({ group, kind, name }: Identity): boolean {
  return group === '' && kind === 'Namespace' && ['default', 'kube-system', 'kube-public'].includes(name);
}
