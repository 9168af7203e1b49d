import { KubelatheError } from '../objects/errors.js';
import { keyOf } from '../objects/identity.js';
import { digestOf } from './digests.js';
import { type LiveObject, referenceFor } from './live.js';
import { ownedPart } from './managed-fields.js';
import { observe } from './observe.js';
import { describeOwner, mayUpdate } from './ownership.js';
import type { ObjectReference } from './results.js';
import { isSecret } from './secrets.js';
import { Session, type StackOptions } from './session.js';
import type { Entry } from './state/inventory.js';
import { describeAbsence } from './state/stacks.js';
import { Store } from './state/store.js';
import { checkHealth } from './wait/health.js';

export interface ObjectStatus extends ObjectReference {
  health: 'ready' | 'progressing' | 'failed' | 'missing' | 'unknown';
  /** Whether the fields that the stack set have been changed, or the object deleted, since it was applied. */
  drifted: boolean;
  message?: string;
}

export interface Status {
  stack: string;
  namespace: string;
  /** Whether every object is ready. */
  healthy: boolean;
  drifted: boolean;
  objects: ObjectStatus[];
}

/** The health and the drift of a deployed stack, from its state alone. */
export async function status(options: StackOptions): Promise<Status> {
  const session = new Session(options);
  const { stack, namespace } = session;
  const store = await Store.open(session);
  if (!store.exists) throw new KubelatheError('no-such-stack', await describeAbsence(session));
  const entries = [...store.inventory.entries.values()];
  const observation = await observe(
    session,
    entries.map((entry) => ({ ...entry, recorded: true })),
  );
  const objects = await Promise.all(
    entries.map(async (entry): Promise<ObjectStatus> => {
      const key = keyOf(entry.identity);
      const reference = referenceFor(entry.apiVersion, entry.identity);
      if (observation.unreachable.has(key))
        return { ...reference, health: 'unknown', drifted: false, message: 'its API group does not answer' };
      return { ...reference, ...(await judge(session, store, entry, observation.objects.get(key))) };
    }),
  );
  return {
    stack,
    namespace,
    healthy: objects.every(({ health }) => health === 'ready'),
    drifted: objects.some(({ drifted }) => drifted),
    objects,
  };
}

async function judge(
  session: Session,
  { key }: Store,
  entry: Entry,
  live: LiveObject | undefined,
): Promise<Omit<ObjectStatus, keyof ObjectReference>> {
  if (!live)
    return {
      health: 'missing',
      drifted: entry.uid !== undefined,
      message: entry.uid ? 'it was deleted' : 'the last run did not get to it',
    };
  if (!mayUpdate(session, live, entry))
    return { health: 'missing', drifted: true, message: `another object has its name: ${describeOwner(live)}` };
  const { state, message } = await checkHealth(session, live);
  const drifted =
    entry.live !== undefined && entry.live !== digestOf(ownedPart(live), isSecret(live) ? key : undefined);
  return { health: state, drifted, ...(message && { message }) };
}
