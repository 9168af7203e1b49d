/** What to do about one member. */

import { digestOf } from '../../base/digest.js';
import { KubelatheError } from '../../base/errors.js';
import { ApiError, hasStatus } from '../../client/api-error.js';
import { formatPath, overlaps } from '../../objects/field-path.js';
import { displayName } from '../../objects/identity.js';
import { isSettled, withSuccess } from '../inventory/entry.js';
import { describeOwner, mayUpdate } from '../inventory/policy.js';
import { findCarriedOver } from '../kinds/carried-over.js';
import { healthOf } from '../kinds/health.js';
import { releaseOf } from '../kinds/helm.js';
import { versionOf } from '../kinds/job.js';
import { isSensitive } from '../kinds/secret.js';
import { withDetails } from '../model/errors.js';
import { type LiveObject, referenceTo } from '../model/live.js';
import { ownedPart, ownersOf } from '../model/managed-fields.js';
import type { Action, Change, FieldChange } from '../model/results.js';
import type { Session } from '../session/session.js';
import { afterHandover, deployers, OWN_UPDATES } from '../ssa/adopt.js';
import { rejection } from '../ssa/apply.js';
import { classifyRefusal, immutableFields } from '../ssa/errors.js';
import { leavingIgnored } from '../ssa/ignore.js';
import { mergeLocally } from '../ssa/merge.js';
import { canKeepPods, planExpansions } from './claim-templates.js';
import { diffObjects, estimateDiff, type Secrecy } from './diff.js';
import { READ_ONLY, rehearseCreate, rehearseUpdate } from './dry-run.js';
import { holdsData, proveValid, refuseUpdate, replacementTrigger, requireUnprotected } from './replace.js';
import { estimateApply, scalingLosses } from './scale-down.js';
import type { Situation, Step, StepContext } from './types.js';

type Existing = Situation & { live: LiveObject };

/** `unread` is set if the session may not look at the live object. */
export async function decide(context: StepContext, situation: Situation, unread: boolean): Promise<Step> {
  const { session } = context;
  const { member, live, entry } = situation;
  if (member.tuning.ifAbsent && isForeign(session, situation)) return { ...situation, method: 'rest' };
  if (member.tuning.role === 'hook')
    return { ...situation, method: member.unknowns.some(({ awaits }) => awaits) ? 'defer' : 'rest' };
  if (unread || member.wanted === undefined) return decideBlindly(session, situation, unread);
  const job = live && isForeign(session, situation) ? undefined : judgeJob(situation);
  if (job === 'rest') return { ...situation, method: 'rest' };
  if (!live) {
    const { unverified, isWellFormed } = await session.limit(() => rehearseCreate(context, member));
    const note = entry?.uid && !entry.expires ? 'it was deleted outside this stack' : undefined;
    let fields: FieldChange[] | undefined;
    const change = {
      ...changeOf('create', situation, [], { note, unverified }),
      // Few callers look at the fields of a new object, and to list them is the dearest part of its plan.
      get fields(): FieldChange[] {
        return (fields ??= estimate(session, situation));
      },
    };
    const losses = await scalingLosses(session, undefined, member.manifest);
    return { ...situation, method: 'apply', change, isWellFormed, losses };
  }
  if (live.metadata.deletionTimestamp) {
    if (holdsData(member) || member.tuning.role === 'patch' || isForeign(session, situation)) throw beingDeleted(live);
    return {
      ...situation,
      method: 'replace',
      change: changeOf('replace', situation, [], { note: 'it is being deleted, and is created again once it is gone' }),
    };
  }
  if (job) return session.limit(() => replacement(context, situation, estimate(session, situation), job.rerun));
  if (isSettled(session, context.key, member, live, entry)) return { ...situation, method: 'keep', settled: true };
  return session.limit(() => decideUpdate(context, { ...situation, live }));
}

/** With a value missing, the server cannot be asked. What has kept its shape is presumed to have kept its secrets too. */
function decideBlindly(session: Session, situation: Situation, unread: boolean): Step {
  const { member, live, entry } = situation;
  const awaited = member.unknowns.find(({ awaits }) => awaits);
  const reason =
    (awaited ?? member.unknowns[0])?.reason ?? (isSensitive(member) ? 'secrets are not read' : 'it may not be read');
  const fields = estimate(session, situation);
  const isAsRecorded =
    entry?.uid !== undefined &&
    (unread || live?.metadata.uid === entry.uid || (!live && (entry.expires === true || entry.done !== undefined)));
  const hidden = new Set(
    diffObjects(undefined, member.manifest, [], { paths: member.volatilePaths, redactor: session.secrets })
      .filter(({ secret }) => secret)
      .map(({ path }) => path),
  );
  const hasDrifted = live !== undefined && fields.some(({ secret, path }) => !secret && !hidden.has(path));
  if (!awaited && isAsRecorded && (member.shape ?? member.wanted) === (entry.shape ?? entry.wanted) && !hasDrifted) {
    return { ...situation, method: 'keep', settled: true, unchecked: reason };
  }
  let action: Action = live || (unread && entry?.uid) || member.tuning.role === 'patch' ? 'update' : 'create';
  if (live && isForeign(session, situation)) action = 'adopt';
  else if (live && member.tuning.role === 'task') action = 'replace';
  return { ...situation, method: 'defer', change: changeOf(action, situation, fields, { unverified: reason }) };
}

async function decideUpdate(context: StepContext, seen: Existing): Promise<Step> {
  const { session } = context;
  const { member } = seen;
  const adopts = isForeign(session, seen);
  const carried = member.tuning.role === 'patch' ? undefined : findCarriedOver(seen.live, member.manifest);
  if (carried && !member.ignore.some((path) => overlaps(path, carried.path))) {
    if (!adopts) return replacement(context, seen, estimate(session, seen), carried.reason);
    throw new KubelatheError(
      'rejected',
      `${displayName(member.identity)} cannot be adopted as it is wanted: ${carried.reason}`,
      {
        location: member.origin(),
        hint: `An adoption never recreates an object. Adopt it with its own ${formatPath(carried.path)}, then change that.`,
      },
    );
  }
  const { live, outcome, leftovers } = await rehearseUpdate(
    context,
    member,
    seen.live,
    adopts ? deployers(session) : OWN_UPDATES,
  );
  const situation = { ...seen, live };
  if (outcome instanceof ApiError) return decideRefused(context, situation, outcome);

  const manager = session.managerOf(member.tuning.role);
  const unverified = typeof outcome === 'string' ? outcome : undefined;
  const after = typeof outcome === 'string' ? undefined : outcome;
  const fields = after
    ? diffObjects(live, after, ownersOf(live, manager), secrecyOf(session, situation))
    : estimate(session, situation);
  const losses = await scalingLosses(session, live, after ?? estimateApply(session, member, live));
  if (adopts)
    return {
      ...situation,
      method: 'adopt',
      leftovers,
      losses,
      change: changeOf('adopt', situation, fields, {
        note: describeOwner(live) + (releaseOf(live) ? ', whose record is retired' : ''),
        unverified,
      }),
    };

  const trigger = member.tuning.role === 'patch' ? undefined : replacementTrigger(member, fields);
  if (trigger) return replacement(context, situation, fields, `${trigger} changes, and replaceOn names it`);
  if (unverified === READ_ONLY && fields.length === 0) return { ...situation, method: 'keep', unchecked: unverified };
  if (!after || fields.length > 0)
    return {
      ...situation,
      method: 'apply',
      outcome: after,
      leftovers,
      losses,
      change: changeOf('update', situation, fields, { unverified }),
    };
  if (leftovers) return { ...situation, method: 'apply', outcome: after, leftovers };
  const movesOwnership = digestOf(ownedPart(live, manager)) !== digestOf(ownedPart(after, manager));
  return { ...situation, method: movesOwnership ? 'apply' : 'keep', outcome: after };
}

async function decideRefused(context: StepContext, situation: Existing, refusal: ApiError): Promise<Step> {
  const { session } = context;
  const { member } = situation;
  const { live } = situation;
  const estimated = estimate(session, situation);
  // An estimate passes over empty values, and one of those may be all that changes.
  const fields =
    estimated.length > 0
      ? estimated
      : diffObjects(live, mergeLocally(live, leavingIgnored(session, member, live)), [], secrecyOf(session, situation));
  const trigger = hasStatus(refusal, 403, 422) ? replacementTrigger(member, fields) : undefined;
  const isImmutable = classifyRefusal(refusal) === 'immutable';
  if (member.tuning.role === 'patch') throw rejection(session, member, refusal);
  if (!trigger && !isImmutable) {
    if (!hasStatus(refusal, 403, 422) || classifyRefusal(refusal) !== 'other')
      throw rejection(session, member, refusal);
    // If a new object is refused too, its faults are the ones to report.
    await proveValid(session, member);
  }
  if (isForeign(session, situation))
    throw withDetails(
      rejection(session, member, refusal),
      'An adoption never recreates an object. Adopt it as it is, then change it.',
    );
  if (trigger) return replacement(context, situation, fields, `${trigger} changes, and replaceOn names it`);
  if (holdsData(member) || !isImmutable) throw refuseUpdate(session, member, refusal, fields);
  const refused = immutableFields(refusal).filter((field) => field !== 'spec' && field !== '<nil>');
  const note =
    refused.length > 0 ? `${refused.join(' and ')} cannot change` : 'the cluster cannot make this change in place';
  const step = await replacement(context, situation, fields, note);
  const wanted = leavingIgnored(session, member, undefined);
  if (!step.change || !canKeepPods(live, wanted)) return step;
  const { expansions, effects } = await planExpansions(session, live, wanted);
  const losses = await scalingLosses(session, live, wanted);
  return { ...step, keepsPods: { expansions }, losses, change: { ...step.change, effects } };
}

async function replacement(
  context: StepContext,
  situation: Situation,
  fields: FieldChange[],
  note: string,
): Promise<Step> {
  const { session } = context;
  requireUnprotected(situation, note);
  let unverified = session.readOnly ? READ_ONLY : undefined;
  if (!unverified) {
    await proveValid(session, situation.member, context.listenerFor(situation.member)).catch((error: unknown) => {
      if (!context.awaited(situation.member).other || hasFindings(error)) throw error;
      unverified = 'it needs objects that this run has yet to write';
    });
  }
  return { ...situation, method: 'replace', change: changeOf('replace', situation, fields, { note, unverified }) };
}

/** Whether a refusal is of the object's form, which no other write will mend. */
function hasFindings(error: unknown): boolean {
  return !(error instanceof KubelatheError && hasStatus(error.cause, 403, 500));
}

function isForeign(session: Session, { member, live, entry }: Situation): boolean {
  return live !== undefined && member.tuning.role !== 'patch' && !mayUpdate(session, live, entry);
}

function secrecyOf({ secrets }: Session, { member, entry }: Situation): Secrecy {
  return { paths: [...member.secretPaths, ...(entry?.secret ?? [])], redactor: secrets };
}

function estimate(session: Session, situation: Situation): FieldChange[] {
  const { member, live } = situation;
  const secrecy = secrecyOf(session, situation);
  if (!live) return diffObjects(undefined, member.manifest, [], secrecy);
  const manager = session.managerOf(member.tuning.role);
  const owned = ownedPart(isForeign(session, situation) ? afterHandover(live, deployers(session)) : live, manager);
  return estimateDiff(live, owned, leavingIgnored(session, member, live), ownersOf(live, manager), secrecy);
}

function changeOf(
  action: Action,
  { member }: Situation,
  fields: FieldChange[],
  { note, unverified }: Pick<Change, 'note' | 'unverified'>,
): Change {
  return { action, ...referenceTo(member.manifest), fields, ...(note && { note }), ...(unverified && { unverified }) };
}

export function beingDeleted(live: LiveObject): KubelatheError {
  return new KubelatheError('rejected', `${displayName(referenceTo(live))} is being deleted`, {
    details: (live.metadata.finalizers ?? []).map((finalizer) => `the finalizer ${finalizer} holds it`),
    hint: 'Run the command again once it is gone.',
  });
}

/** `rest` if a Job has had its run, the reason if a task must run again, and `undefined` where it is like any other object. */
export function judgeJob({ member, live, entry }: Situation): 'rest' | { rerun: string } | undefined {
  if (member.tuning.role !== 'task') {
    return !live && entry?.expires && entry.wanted !== undefined && entry.wanted === member.wanted ? 'rest' : undefined;
  }
  const version = versionOf(member.manifest) ?? '';
  if (live && versionOf(live) === version)
    return healthOf(live).state === 'failed' ? { rerun: 'its last run failed' } : undefined;
  if (entry && withSuccess(entry, live).done?.includes(version)) return 'rest';
  return live && { rerun: 'the task has changed, so it runs again' };
}
