import { ignoreStatus } from '../../client/api-error.js';
import { keyOf } from '../../objects/identity.js';
import { liveDigest } from '../inventory/entry.js';
import type { InventoryEntry } from '../inventory/inventory.js';
import { describeOwner, mayUpdate } from '../inventory/policy.js';
import { Store } from '../inventory/store.js';
import { type LiveObject, referenceFor } from '../model/live.js';
import type { ObjectReference, Revision } from '../model/results.js';
import { type DeployedOptions, withSession } from '../session/connect.js';
import type { Session } from '../session/session.js';
import { readLive } from '../ssa/read.js';
import { ruleFor } from '../wait/health-rules.js';
import { checkHealth } from '../wait/ready.js';
import { isUnverified, UNVERIFIED } from '../wait/unverified.js';

export interface ObjectStatus extends ObjectReference {
  health: 'ready' | 'progressing' | 'failed' | 'missing' | 'unknown';
  /** Whether the fields that the stack set have been changed, or the object deleted, since it was applied. */
  drifted: boolean;
  /** Set on a custom resource that counts as ready only because no controller has written its status. */
  unverified?: true;
  message?: string;
}

export interface Status {
  stack: string;
  namespace: string;
  /** Whether every object is ready. */
  healthy: boolean;
  drifted: boolean;
  /** The newest revision. */
  revision?: Revision;
  objects: ObjectStatus[];
}

/**
 * The health and the drift of a deployed stack, from its state and, if a program is given, that program's `health`.
 * Without RBAC permission to read Secrets, the health of Secrets is `unknown`.
 */
export function status(options: DeployedOptions): Promise<Status> {
  return withSession(options, async (session) => {
    const store = await Store.require(session).catch(ignoreStatus(403));
    if (store) return listed(session, store);
    const reader = session.about(session.stack, session.namespace, true);
    return listed(reader, await Store.require(reader));
  });
}

async function listed(session: Session, store: Store): Promise<Status> {
  const { stack, namespace } = session;
  const revision = store.inventory.revisions.at(-1);
  const entries = [...store.inventory.entries.values()].filter(({ role }) => role !== 'hook');
  const liveState = await readLive(
    session,
    entries.map((entry) => ({ ...entry, recorded: true })),
  );
  const objects = await Promise.all(
    entries.map(async (entry): Promise<ObjectStatus> => {
      const key = keyOf(entry.identity);
      const reference = referenceFor(entry.apiVersion, entry.identity);
      if (liveState.unreachable.has(key))
        return { ...reference, health: 'unknown', drifted: false, message: 'its API group does not answer' };
      if (liveState.unread.has(key))
        return { ...reference, health: 'unknown', drifted: false, message: 'it may not be read' };
      return { ...reference, ...(await judge(session, store, entry, liveState.objects.get(key))) };
    }),
  );
  return {
    stack,
    namespace,
    healthy: objects.every(({ health }) => health === 'ready'),
    drifted: objects.some(({ drifted }) => drifted),
    ...(revision && { revision }),
    objects,
  };
}

async function judge(
  session: Session,
  { secretState }: Store,
  entry: InventoryEntry,
  live: LiveObject | undefined,
): Promise<Omit<ObjectStatus, keyof ObjectReference>> {
  if (!live && (entry.role === 'task' ? entry.done : entry.expires) && entry.desiredHash)
    return { health: 'ready', drifted: false, message: 'it has run, and was removed' };
  if (!live)
    return {
      health: 'missing',
      drifted: entry.uid !== undefined,
      message: entry.uid ? 'it was deleted' : 'the last run did not get to it',
    };
  if (entry.role !== 'patch' && !mayUpdate(session, live, entry))
    return { health: 'missing', drifted: true, message: `another object has its name: ${describeOwner(live)}` };
  const { state, message } = await checkHealth(session, live);
  const fields = liveDigest(session, secretState.hmacKey, live, entry);
  const drifted = entry.liveHash !== undefined && fields !== undefined && entry.liveHash !== fields;
  if (!ruleFor(session, live) && (await isUnverified(session, live)))
    return { health: state, drifted, unverified: true, message: UNVERIFIED };
  return { health: state, drifted, ...(message && { message: session.secrets.message(message) }) };
}
