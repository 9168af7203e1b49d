import { hasStatus } from '../client/api-error.js';
import { walk } from './graph.js';
import { type LiveObject, referenceTo } from './live.js';
import { deletionOrder } from './order.js';
import { isMember } from './ownership.js';
import type { Removal } from './plan/removals.js';
import type { Run } from './run.js';
import type { Inventory } from './state/inventory.js';
import { awaitGone } from './wait/wait.js';

const ATTEMPTS = 5;

/** Deletes members, dependants first, and takes each out of the inventory once it is gone. */
export async function removeAll(run: Run, removals: readonly Removal[], inventory: Inventory): Promise<void> {
  const byKey = new Map(removals.map((removal) => [removal.key, removal]));
  const order = deletionOrder(
    removals.map(({ key, entry, live }) => ({ key, identity: entry.identity, manifest: live })),
  );
  await walk(order, (key) =>
    run.attempt(async () => {
      const removal = byKey.get(key);
      if (!removal) return true;
      const outcome = await requestDeletion(run, removal);
      if (!outcome || (outcome === 'terminating' && !(await awaitGone(run, removal.live)))) return false;
      inventory.entries.delete(key);
      run.session.report('deleted', referenceTo(removal.live));
      return true;
    }),
  );
}

/** The preconditions tie the deletion to a form of the object that was seen to be ours. */
export function requestDeletion(
  run: Run,
  { live: seen, entry }: Removal,
): Promise<'deleted' | 'terminating' | 'absent' | undefined> {
  const { session } = run;
  return run.write(async (signal) => {
    let live: LiveObject | undefined = seen;
    for (let attempt = 1; live?.metadata.uid === seen.metadata.uid && isMember(session, live, entry); attempt++) {
      // An object whose status never rests could outrun the version check for ever.
      const preconditions = {
        uid: live.metadata.uid,
        resourceVersion: attempt < ATTEMPTS ? live.metadata.resourceVersion : undefined,
      };
      try {
        return live.metadata.deletionTimestamp
          ? 'terminating'
          : await session.client.delete(live, live.metadata, {
              preconditions,
              propagationPolicy: 'Background',
              signal,
            });
      } catch (error) {
        if (!hasStatus(error, 409) || attempt > ATTEMPTS) throw error;
        live = await session.client.find(seen, seen.metadata, { signal });
      }
    }
    return 'absent';
  });
}
