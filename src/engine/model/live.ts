import type { Live } from '../../client/live.js';
import type { ObjectMeta } from '../../generated/apimachinery/apis/meta/v1.js';
import { groupOf, type Identity, type IdentityKey, keyOf } from '../../objects/identity.js';
import type { KubeObject, UntypedObject } from '../../objects/object.js';
import type { ObjectReference } from './results.js';

/** An object of any kind, as the cluster has it. */
export type LiveObject = Live<UntypedObject> & { metadata: ObjectMeta };

export function referenceTo({ apiVersion, kind, metadata }: KubeObject): ObjectReference {
  return referenceFor(apiVersion, { kind, namespace: metadata?.namespace ?? '', name: metadata?.name ?? '' });
}

export function referenceFor(apiVersion: string, { kind, namespace, name }: Omit<Identity, 'group'>): ObjectReference {
  return { apiVersion, kind, ...(namespace && { namespace }), name };
}

export function keyOfReference({ namespace = '', name, ...kind }: ObjectReference): IdentityKey {
  return keyOf({ group: groupOf(kind), kind: kind.kind, namespace, name });
}

/** Whether a CRD or an aggregated API server defines the kind. Such a group has a dot, and may end in `k8s.io` too. */
export function isCustom({ group }: Pick<Identity, 'group'>): boolean {
  return group.includes('.') && !BUILT_IN_GROUP.test(group);
}

/** The test beside this file fails if the catalog has a group that is missing here. */
const BUILT_IN_GROUP =
  /^(?:admissionregistration|apiextensions|apiregistration|auditregistration|authentication|authorization|certificates|coordination|discovery|events|flowcontrol\.apiserver|internal\.apiserver|lifecycle|networking|node|rbac\.authorization|resource|scheduling|settings|storage|storagemigration)\.k8s\.io$/;
