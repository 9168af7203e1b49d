/** The writes that one step takes. */

import type { FieldPath } from '../../objects/field-path.js';
import type { SecretState } from '../inventory/secret-state.js';
import { expires } from '../kinds/job.js';
import type { DesiredObject } from '../model/desired.js';
import type { LiveObject } from '../model/live.js';
import { expandClaim } from '../plan/claim-templates.js';
import { proveValid } from '../plan/replace.js';
import type { Step } from '../plan/types.js';
import type { Session } from '../session/session.js';
import {
  deployers,
  type ManagerFilter,
  migrateFieldManagers,
  OWN_UPDATES,
  withMigratedManagers,
} from '../ssa/adopt.js';
import { type ApplyOptions, serverSideApply } from '../ssa/apply.js';
import { correct, forgetCorrection, suspendOwnership } from '../ssa/correct.js';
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
  step: Step,
  options: ApplyOptions,
): Promise<LiveObject> {
  const { session } = run;
  const { desired, live, method } = step;
  if (expires(desired.manifest)) await run.watcher.prime(desired.manifest);
  if (live && method === 'replace') await deleteForReplacement(run, step, live);
  if (!live || method === 'replace') {
    // Once the old object is gone, nothing but the loss of the lock may keep the new one from coming.
    return run.write((signal) => serverSideApply(session, desired, undefined, { ...options, signal }), {
      evenIfStopping: method === 'replace',
    });
  }
  await run.guard.beforeUpdating(desired, live);
  return run.write(async (signal) => {
    if (desired.policy.role === 'patch') return applyPatch(session, secretState, desired, live, { ...options, signal });
    const managers = method === 'adopt' ? deployers(session) : OWN_UPDATES;
    const apply = async (current: LiveObject): Promise<LiveObject> =>
      serverSideApply(session, desired, await migrateFieldManagers(session, current, managers, signal), {
        ...options,
        managers,
        signal,
      });
    // Without a dry run in the plan, only the leftovers that can be told from the object itself are known.
    const base = withMigratedManagers(live, managers);
    const leftovers = step.change?.unverified
      ? findLeftovers(base, manifestToApply(session, desired, base))
      : step.leftovers;
    if (leftovers) return applyWithCorrection(session, desired, live, leftovers, { ...options, managers, signal });
    const applied = await apply(live);
    // An object that had no record of its owners gains `before-first-apply` only now.
    return applied.metadata.managedFields?.some(managers) ? apply(applied) : applied;
  });
}

async function deleteForReplacement(run: Run, { desired, entry, keepsPods }: Step, live: LiveObject): Promise<void> {
  const { session } = run;
  if (desired.policy.role === 'task') await awaitEnd(run, desired, live);
  await session.limit(() => proveValid(session, desired));
  // First, since no later run would know that these are due.
  for (const expansion of keepsPods?.expansions ?? [])
    await run.write((signal) => expandClaim(session, live.metadata.namespace, expansion, { signal }));
  await deleteAndWait(run, { live, entry }, { orphans: keepsPods !== undefined });
}

async function applyWithCorrection(
  session: Session,
  desired: DesiredObject,
  seen: LiveObject,
  leftovers: readonly FieldPath[],
  options: ApplyOptions & { managers: ManagerFilter },
): Promise<LiveObject> {
  const { managers, signal } = options;
  const live = await migrateFieldManagers(session, seen, managers, signal);
  // A patch knows no field conflicts, so a dry run of the apply looks for any that have come since the plan.
  await orRefusal(serverSideApply(session, desired, live, { ...options, dryRun: true, definitionIsNew: false }));
  const corrected = await correct(session, live, (current) => manifestToApply(session, desired, current), leftovers, {
    managers,
    signal,
  });
  const body = { ...desired, manifest: manifestToApply(session, desired, live), ignore: [] };
  return forgetCorrection(
    session,
    await serverSideApply(session, body, await suspendOwnership(session, corrected, signal), options),
    signal,
  );
}
