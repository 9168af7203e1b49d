/** What an autoscaler scales. */

import type { FieldPath } from '../../objects/field-path.js';
import { groupOf, type IdentityKey, isKind, keyOf } from '../../objects/identity.js';
import { fieldAt, type KubeObject } from '../../objects/object.js';

export const REPLICAS: FieldPath = ['spec', 'replicas'];

export function isReplicas(path: FieldPath): boolean {
  return path.length === REPLICAS.length && path.every((step, index) => step === REPLICAS[index]);
}

/** KEDA's ScaledObject counts, since KEDA creates its HPA a little later. */
export function isAutoscaler(object: KubeObject): boolean {
  return isKind(object, 'HorizontalPodAutoscaler.autoscaling') || isKind(object, 'ScaledObject.keda.sh');
}

/** The key of what an autoscaler scales. */
export function scaledBy(object: KubeObject): IdentityKey | undefined {
  if (!isAutoscaler(object)) return undefined;
  const target = fieldAt(object, 'spec', 'scaleTargetRef') ?? {};
  const { apiVersion = 'apps/v1', kind = 'Deployment', name } = target as Record<string, unknown>;
  if (typeof apiVersion !== 'string' || typeof kind !== 'string' || typeof name !== 'string') return undefined;
  return keyOf({ group: groupOf({ apiVersion, kind }), kind, namespace: object.metadata?.namespace ?? '', name });
}
