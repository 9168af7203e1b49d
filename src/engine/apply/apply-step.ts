/** The requests that carry out one step. */

import type { Manifest } from '../../objects/object.js';
import type { SecretState } from '../inventory/secret-state.js';
import { expires } from '../kinds/job.js';
import type { LiveObject } from '../model/live.js';
import { expandClaim } from '../plan/claim-templates.js';
import { proveValid } from '../plan/replace.js';
import type { ReplaceStep, UpdateStep, WriteStep } from '../plan/types.js';
import type { Session } from '../session/session.js';
import { deployers, type ManagerFilter, migrateFieldManagers, OWN_UPDATES } from '../ssa/adopt.js';
import { type ApplyOptions, serverSideApply } from '../ssa/apply.js';
import { correct, forgetCorrection, suspendFieldOwnership } from '../ssa/correct.js';
import { orRefusal } from '../ssa/errors.js';
import { manifestToApply } from '../ssa/ignore.js';
import { findLeftovers } from '../ssa/leftovers.js';
import { applyPatch } from '../ssa/patch.js';
import { awaitEnd } from '../wait/wait.js';
import { deleteAndWait } from './prune.js';
import type { Run } from './run.js';

/** Returns the object as it was written. */
export async function applyStep(
  run: Run,
  secretState: SecretState,
  step: WriteStep,
  options: ApplyOptions,
): Promise<LiveObject> {
  const { session } = run;
  const { desired } = step;
  const create = (signal: AbortSignal | undefined): Promise<LiveObject> =>
    serverSideApply(session, desired, undefined, { ...options, signal });
  // A Job with a short TTL may be gone before a watch that starts later would see it.
  if (expires(desired.manifest)) await run.watcher.prime(desired.manifest);
  if (step.action === 'create') return run.write(create);
  if (step.action === 'replace') {
    await deleteForReplacement(run, step);
    // Once the old object is gone, only the loss of the Lease may keep the new one from being created.
    return run.write(create, { evenIfStopping: true });
  }
  await run.guard.beforeUpdating(desired, step.live);
  return run.write((signal) =>
    desired.policy.role === 'patch'
      ? applyPatch(session, secretState, desired, step.live, { ...options, signal })
      : update(session, step, {
          ...options,
          signal,
          managers: step.action === 'adopt' ? deployers(session) : OWN_UPDATES,
        }),
  );
}

async function deleteForReplacement(run: Run, { desired, live, entry, keepsPods }: ReplaceStep): Promise<void> {
  const { session } = run;
  if (desired.policy.role === 'task') await awaitEnd(run, desired, live);
  await session.limit(() => proveValid(session, desired));
  // The PVCs are expanded first, since after the replacement no later run would know that this is due.
  for (const expansion of keepsPods?.expansions ?? [])
    await run.write((signal) => expandClaim(session, live.metadata.namespace, expansion, { signal }));
  await deleteAndWait(run, { live, entry }, { orphans: keepsPods !== undefined });
}

async function update(
  session: Session,
  step: UpdateStep,
  options: ApplyOptions & { managers: ManagerFilter },
): Promise<LiveObject> {
  const { desired } = step;
  const { managers, signal } = options;
  const wanted = (current: LiveObject): Manifest => manifestToApply(session, desired, current);
  const live = await migrateFieldManagers(session, step.live, managers, signal);
  // Without a dry run in the plan, only the leftovers that can be told from the object itself are known.
  const leftovers = step.change?.unverified ? findLeftovers(live, wanted(live)) : step.leftovers;
  if (!leftovers) {
    const applied = await serverSideApply(session, desired, live, options);
    // An object that had no managedFields gains the manager `before-first-apply` only now.
    const migrated = await migrateFieldManagers(session, applied, managers, signal);
    return migrated === applied ? applied : serverSideApply(session, desired, migrated, options);
  }
  // A patch meets no field conflicts, so a dry run of the apply looks for any that have come since the plan.
  await orRefusal(serverSideApply(session, desired, live, { ...options, dryRun: true, crdIsNew: false }));
  const corrected = await suspendFieldOwnership(
    session,
    await correct(session, live, wanted, leftovers, { managers, signal }),
    signal,
  );
  const applied = await serverSideApply(
    session,
    { ...desired, manifest: wanted(live), ignore: [] },
    corrected,
    options,
  );
  return forgetCorrection(session, applied, signal);
}
