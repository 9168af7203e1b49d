/** The writes that one step takes. */

import type { FieldPath } from '../../objects/field-path.js';
import type { Vault } from '../inventory/secret-state.js';
import { expires } from '../kinds/job.js';
import type { Member } from '../model/desired.js';
import type { LiveObject } from '../model/live.js';
import { expandClaim } from '../plan/claim-templates.js';
import { proveValid } from '../plan/replace.js';
import type { Step } from '../plan/types.js';
import type { Session } from '../session/session.js';
import { afterHandover, deployers, handOver, type Handover, OWN_UPDATES } from '../ssa/adopt.js';
import { applyMember, type ApplyOptions } from '../ssa/apply.js';
import { correct, forgetCorrection, suspendOwnership } from '../ssa/correct.js';
import { orRefusal } from '../ssa/errors.js';
import { leavingIgnored } from '../ssa/ignore.js';
import { findLeftovers } from '../ssa/leftovers.js';
import { applyPatch } from '../ssa/patch.js';
import { awaitEnd, awaitGone } from '../wait/wait.js';
import { requestDeletion } from './prune.js';
import type { Run } from './run.js';

/** Returns the object as it was written, or `undefined` if the run stopped first. */
export async function perform(
  run: Run,
  vault: Vault,
  step: Step,
  options: ApplyOptions,
): Promise<LiveObject | undefined> {
  const { session } = run;
  const { member, live, method } = step;
  if (expires(member.manifest)) await run.tracker.prime(member.manifest);
  if (live && method === 'replace' && !(await makeWay(run, step, live))) return undefined;
  if (!live || method === 'replace') {
    // Once the old object is gone, nothing but the loss of the lock may keep the new one from coming.
    return run.write((signal) => applyMember(session, member, undefined, { ...options, signal }), {
      evenIfStopping: method === 'replace',
    });
  }
  await run.guard.beforeUpdating(member, live);
  return run.write(async (signal) => {
    if (member.tuning.role === 'patch') return applyPatch(session, vault, member, live, { ...options, signal });
    const hands = method === 'adopt' ? deployers(session) : OWN_UPDATES;
    const apply = async (current: LiveObject): Promise<LiveObject> =>
      applyMember(session, member, await handOver(session, current, hands, signal), { ...options, hands, signal });
    // Without a dry run in the plan, only the leftovers that can be told from the object itself are known.
    const base = afterHandover(live, hands);
    const leftovers = step.change?.unverified
      ? findLeftovers(base, leavingIgnored(session, member, base))
      : step.leftovers;
    if (leftovers) return applyWithCorrection(session, member, live, leftovers, { ...options, hands, signal });
    const applied = await apply(live);
    // An object that had no record of its owners gains `before-first-apply` only now.
    return applied.metadata.managedFields?.some(hands) ? apply(applied) : applied;
  });
}

async function makeWay(run: Run, { member, entry, keepsPods }: Step, live: LiveObject): Promise<boolean> {
  const { session } = run;
  if (member.tuning.role === 'task' && !(await awaitEnd(run, member, live))) return false;
  await session.limit(() => proveValid(session, member));
  // First, since no later run would know that these are due.
  for (const expansion of keepsPods?.expansions ?? [])
    await run.write((signal) => expandClaim(session, live.metadata.namespace, expansion, { signal }));
  const outcome = await requestDeletion(run, { live, entry }, { orphans: keepsPods !== undefined });
  return outcome === 'terminating' ? awaitGone(run, live) : outcome !== undefined;
}

async function applyWithCorrection(
  session: Session,
  member: Member,
  seen: LiveObject,
  leftovers: readonly FieldPath[],
  options: ApplyOptions & { hands: Handover },
): Promise<LiveObject> {
  const { hands, signal } = options;
  const live = await handOver(session, seen, hands, signal);
  // A patch knows no field conflicts, so a dry run of the apply looks for any that have come since the plan.
  await orRefusal(applyMember(session, member, live, { ...options, dryRun: true, definitionIsNew: false }));
  const corrected = await correct(session, live, (current) => leavingIgnored(session, member, current), leftovers, {
    hands,
    signal,
  });
  const body = { ...member, manifest: leavingIgnored(session, member, live), ignore: [] };
  return forgetCorrection(
    session,
    await applyMember(session, body, await suspendOwnership(session, corrected, signal), options),
    signal,
  );
}
