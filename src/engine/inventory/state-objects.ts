/** The ConfigMaps, Secrets and Lease in which a stack keeps its state, as opposed to its members. */

import type { ObjectMeta } from '../../generated/apimachinery/apis/meta/v1.js';
import type { KubeObject } from '../../objects/object.js';
import type { Session } from '../session/session.js';

/** Every state object carries this label, with the stack's name. */
export const STATE_LABEL = 'kubelathe/state-of';

/** The label of an ApplySet parent. */
export const ID_LABEL = 'applyset.kubernetes.io/id';

/** Leaves room for metadata within the 1 MiB limit of a ConfigMap or Secret. */
export const CHUNK_BYTES = 700 * 1024;

export function toChunks(bytes: Buffer): Buffer[] {
  return Array.from({ length: Math.ceil(bytes.length / CHUNK_BYTES) }, (_, index) =>
    bytes.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES),
  );
}

/** Whether an object has a kind and a name that are reserved for the state of stacks. */
export function isStateObjectName({ apiVersion, kind, metadata }: KubeObject): boolean {
  const holdsState = ['v1/ConfigMap', 'v1/Secret', 'coordination.k8s.io/v1/Lease'].includes(`${apiVersion}/${kind}`);
  return holdsState && /^kubelathe(?:-part|-revision)?\./.test(metadata?.name ?? '');
}

export function stateMetadata(
  { stack, namespace, stateName }: Session,
  name = stateName,
): ObjectMeta & { name: string } {
  return { name, namespace, labels: { [STATE_LABEL]: stack } };
}
