import { hasStatus, ignoreStatus } from '../../client/api-error.js';
import { type GraphNode, walk } from '../graph/graph.js';
import type { Inventory, InventoryEntry } from '../inventory/inventory.js';
import { isMember } from '../inventory/policy.js';
import type { SecretState } from '../inventory/secret-state.js';
import { type LiveObject, referenceTo } from '../model/live.js';
import { FIELD_MANAGER, MEMBER_LABEL } from '../model/names.js';
import { pruneOrder, type PruneStep } from '../plan/prune.js';
import { outlastDenial } from '../ssa/admission.js';
import { giveBack } from '../ssa/give-back.js';
import { withdrawPatch } from '../ssa/patch.js';
import { awaitGone } from '../wait/wait.js';
import type { Run } from './run.js';

const ATTEMPTS = 5;

/** Removes members, dependants first, and takes each out of the inventory once it has gone. */
export async function pruneAll(
  run: Run,
  pruneSteps: readonly PruneStep[],
  inventory: Inventory,
  secretState: SecretState,
): Promise<void> {
  const byKey = new Map<GraphNode, PruneStep>(pruneSteps.map((pruneStep) => [pruneStep.key, pruneStep]));
  await walk(pruneOrder(pruneSteps), (key) =>
    run.attempt(async () => {
      const pruneStep = byKey.get(key);
      if (!pruneStep) return true;
      if (!(await remove(run, pruneStep, secretState))) return false;
      inventory.entries.delete(pruneStep.key);
      run.session.report(pruneStep.method === 'delete' ? 'deleted' : 'released', referenceTo(pruneStep.live));
      return true;
    }),
  );
}

async function remove(run: Run, pruneStep: PruneStep, secretState: SecretState): Promise<boolean> {
  const { key, live, method, former } = pruneStep;
  if (method === 'delete') {
    const request = (): ReturnType<typeof requestDeletion> => requestDeletion(run, pruneStep);
    const outcome = await (pruneStep.wasDenied ? outlastDenial(request, run.stopping) : request());
    return outcome === 'terminating' ? awaitGone(run, live) : outcome !== undefined;
  }
  if (former)
    return (await run.write((signal) => giveBack(run.session, live, former, signal).then(() => true))) === true;
  if (method === 'release') return release(run, live);
  return (
    (await run.write((signal) => withdrawPatch(run.session, secretState, key, live, signal).then(() => true))) === true
  );
}

/** Takes the stack's label off an object. Returns false if the run stops first. */
export async function release(run: Run, live: LiveObject): Promise<boolean> {
  const { client, id } = run.session;
  if (live.metadata.labels?.[MEMBER_LABEL] !== id) return true;
  const metadata = { uid: live.metadata.uid, labels: { [MEMBER_LABEL]: null } };
  const done = await run.write(async (signal) => {
    await client
      .patch(live, live.metadata, { metadata }, { fieldManager: FIELD_MANAGER, signal })
      .catch(ignoreStatus(404, 409));
    return true;
  });
  return done === true;
}

/**
 * The preconditions tie the deletion to a form of the object that was seen to be ours. `isJudged` is set if the caller has
 * just looked at what the deletion takes along. With `orphans` it takes nothing along.
 */
export async function requestDeletion(
  run: Run,
  { live: seen, entry }: { live: LiveObject; entry: InventoryEntry | undefined },
  { isJudged = false, orphans = false } = {},
): Promise<'deleted' | 'terminating' | 'absent' | undefined> {
  const { session } = run;
  if (!isJudged && !orphans) await run.guard.beforeDeleting(seen);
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
              propagationPolicy: orphans ? 'Orphan' : 'Background',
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
