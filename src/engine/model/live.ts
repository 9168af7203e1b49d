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

export function isCustom({ group }: Identity): boolean {
  return group.includes('.') && !BUILT_IN_GROUP.test(group);
}

const BUILT_IN_GROUP =
  /^(?:admissionregistration|apiextensions|apiregistration|certificates|coordination|discovery|events|flowcontrol\.apiserver|internal\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage|storagemigration)\.k8s\.io$/;
