/** The ConfigMaps, Secrets and Lease in which a stack keeps its state, as opposed to its members. */

import { hasStatus } from '../../client/api-error.js';
import type { Live } from '../../client/live.js';
import type { ObjectMeta } from '../../generated/apimachinery/apis/meta/v1.js';
import type { KubeObject } from '../../objects/object.js';
import { FIELD_MANAGER } from '../model/names.js';
import type { Session } from '../session/session.js';

/** Every record carries this label, with the stack's name. */
export const STATE_LABEL = 'kubelathe/state-of';

/** No stored object has this version, so an apply that carries it can create and can never update. */
export const CREATE_ONLY = { resourceVersion: '1' };

/** Leaves a record room for its metadata within the limit of 1 MiB. */
export const CHUNK_BYTES = 700 * 1024;

export function toChunks(bytes: Buffer): Buffer[] {
  return Array.from({ length: Math.ceil(bytes.length / CHUNK_BYTES) }, (_, index) =>
    bytes.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES),
  );
}

/** Whether a name is one that kubelathe keeps for the records of stacks. */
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

/**
 * Writes a record only if it is still as `previous` found it, and otherwise returns `undefined`. When the answer to a
 * write is lost, the repeat conflicts with that very write, so `isOurWrite` is asked about what is there.
 */
export async function compareAndSwap<T extends KubeObject>(
  { client }: Session,
  record: T,
  previous: Live<T> | undefined,
  isOurWrite: (found: Live<T>) => boolean,
  signal?: AbortSignal,
): Promise<Live<T> | undefined> {
  const guard = previous
    ? { uid: previous.metadata.uid, resourceVersion: previous.metadata.resourceVersion }
    : CREATE_ONLY;
  const metadata = { name: '', ...record.metadata, ...guard };
  try {
    return await client.apply<T>({ ...record, metadata }, { fieldManager: FIELD_MANAGER, force: true, signal });
  } catch (error) {
    if (!hasStatus(error, 409)) throw error;
    const found = await client.find<T>(record, metadata, { signal });
    return found && isOurWrite(found) ? found : undefined;
  }
}
