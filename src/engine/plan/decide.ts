/** What to do about one member. */

import { digestOf } from '../../base/digest.js';
import { KubelatheError } from '../../base/errors.js';
import { ApiError, hasStatus } from '../../client/api-error.js';
import { formatPath, overlaps } from '../../objects/field-path.js';
import { displayName } from '../../objects/identity.js';
import { isUnchanged, withSuccess } from '../inventory/entry.js';
import { describeOwner, mayUpdate } from '../inventory/policy.js';
import { findCarriedOver } from '../kinds/carried-over.js';
import { healthOf } from '../kinds/health.js';
import { releaseOf } from '../kinds/helm.js';
import { versionOf } from '../kinds/job.js';
import { isSensitive } from '../kinds/secret.js';
import { withDetails } from '../model/errors.js';
import { type LiveObject, referenceTo } from '../model/live.js';
import { managersOf, ownedPart } from '../model/managed-fields.js';
import type { Action, Change, FieldChange } from '../model/results.js';
import type { Session } from '../session/session.js';
import { deployers, OWN_UPDATES, withMigratedManagers } from '../ssa/adopt.js';
import { rejection } from '../ssa/apply.js';
import { classifyRefusal, immutableFields } from '../ssa/errors.js';
import { manifestToApply } from '../ssa/ignore.js';
import { mergeLocally } from '../ssa/merge.js';
import { canKeepPods, planExpansions } from './claim-templates.js';
import { diffObjects, estimateDiff, type Secrecy } from './diff.js';
import { dryRunCreate, dryRunUpdate } from './dry-run.js';
import { UNVERIFIED_BECAUSE } from './reasons.js';
import { holdsData, proveValid, refuseUpdate, replacementTrigger, requireUnprotected } from './replace.js';
import { estimateApply, scalingLosses } from './scale-down.js';
import {
  hasNewRedactedHash,
  type ObjectState,
  type ReplaceStep,
  type Step,
  type StepContext,
  type UpdateStep,
} from './types.js';

type Existing = ObjectState & { live: LiveObject };

/** `unread` is set if the session may not look at the live object. */
export async function decide(context: StepContext, state: ObjectState, unread: boolean): Promise<Step> {
  const { session } = context;
  const { desired, live, entry } = state;
  if (desired.policy.ifAbsent && isForeign(session, state)) return { ...state, action: 'skip' };
  if (desired.policy.role === 'hook')
    return { ...state, action: desired.unknowns.some(({ awaits }) => awaits) ? 'deferred' : 'skip' };
  if (unread || desired.desiredHash === undefined) return decideWithoutDryRun(session, state, unread);
  const job = live && isForeign(session, state) ? undefined : judgeJob(state);
  if (job === 'done') return { ...state, action: 'skip' };
  if (!live) {
    const { unverified, isWellFormed = false } = await session.limit(() => dryRunCreate(context, desired));
    const note = entry?.uid && !entry.expires ? 'it was deleted outside this stack' : undefined;
    let fields: FieldChange[] | undefined;
    const change = {
      ...changeOf('create', state, [], { note, unverified: unverified && UNVERIFIED_BECAUSE[unverified] }),
      // Few callers look at the fields of a new object, and to list them is the dearest part of its plan.
      get fields(): FieldChange[] {
        return (fields ??= estimate(session, state));
      },
    };
    const losses = await scalingLosses(session, undefined, desired.manifest);
    return { ...state, action: 'create', change, isWellFormed, losses };
  }
  if (live.metadata.deletionTimestamp) {
    if (holdsData(desired) || desired.policy.role === 'patch' || isForeign(session, state)) throw beingDeleted(live);
    return {
      ...state,
      live,
      action: 'replace',
      losses: [],
      change: changeOf('replace', state, [], { note: 'it is being deleted, and is created again once it is gone' }),
    };
  }
  if (job) return session.limit(() => replacement(context, { ...state, live }, estimate(session, state), job.rerun));
  if (isUnchanged(session, context.hmacKey, desired, live, entry))
    return { ...state, action: 'unchanged', matchesEntry: true };
  return session.limit(() => decideUpdate(context, { ...state, live }));
}

/** With a value missing, the server cannot be asked. What has kept its shape is presumed to have kept its secrets too. */
function decideWithoutDryRun(session: Session, state: ObjectState, unread: boolean): Step {
  const { desired, live, entry } = state;
  const awaited = desired.unknowns.find(({ awaits }) => awaits);
  const reason =
    (awaited ?? desired.unknowns[0])?.reason ?? (isSensitive(desired) ? 'secrets are not read' : 'it may not be read');
  const fields = estimate(session, state);
  const isAsRecorded =
    entry?.uid !== undefined &&
    (unread || live?.metadata.uid === entry.uid || (!live && (entry.expires === true || entry.done !== undefined)));
  const hidden = new Set(
    diffObjects(undefined, desired.manifest, [], { paths: desired.volatilePaths, redactor: session.secrets })
      .filter(({ secret }) => secret)
      .map(({ path }) => path),
  );
  const hasDrifted = live !== undefined && fields.some(({ secret, path }) => !secret && !hidden.has(path));
  if (!awaited && isAsRecorded && !hasNewRedactedHash(state) && !hasDrifted) {
    return { ...state, action: 'unchanged', matchesEntry: true, unchecked: reason };
  }
  let action: Action = live || (unread && entry?.uid) || desired.policy.role === 'patch' ? 'update' : 'create';
  if (live && isForeign(session, state)) action = 'adopt';
  else if (live && desired.policy.role === 'task') action = 'replace';
  return { ...state, action: 'deferred', change: changeOf(action, state, fields, { unverified: reason }) };
}

async function decideUpdate(context: StepContext, seen: Existing): Promise<Step> {
  const { session } = context;
  const { desired } = seen;
  const adopts = isForeign(session, seen);
  const carried = desired.policy.role === 'patch' ? undefined : findCarriedOver(seen.live, desired.manifest);
  if (carried && !desired.ignore.some((path) => overlaps(path, carried.path))) {
    if (!adopts) return replacement(context, seen, estimate(session, seen), carried.reason);
    throw new KubelatheError(
      'rejected',
      `${displayName(desired.identity)} cannot be adopted as it is wanted: ${carried.reason}`,
      {
        location: desired.origin(),
        hint: `An adoption never recreates an object. Adopt it with its own ${formatPath(carried.path)}, then change that.`,
      },
    );
  }
  const { live, outcome, leftovers } = await dryRunUpdate(
    context,
    desired,
    seen.live,
    adopts ? deployers(session) : OWN_UPDATES,
  );
  const state = { ...seen, live };
  if (outcome instanceof ApiError) return decideRefused(context, state, outcome);

  const manager = session.managerOf(desired.policy.role);
  const unverified = typeof outcome === 'string' ? UNVERIFIED_BECAUSE[outcome] : undefined;
  const after = typeof outcome === 'string' ? undefined : outcome;
  const fields = after
    ? diffObjects(live, after, managersOf(live, manager), secrecyOf(session, state))
    : estimate(session, state);
  const losses = await scalingLosses(session, live, after ?? estimateApply(session, desired, live));
  if (adopts)
    return {
      ...state,
      action: 'adopt',
      outcome: after,
      leftovers,
      losses,
      change: changeOf('adopt', state, fields, {
        note: describeOwner(live) + (releaseOf(live) ? ', whose record is retired' : ''),
        unverified,
      }),
    };

  const trigger = desired.policy.role === 'patch' ? undefined : replacementTrigger(desired, fields);
  if (trigger) return replacement(context, state, fields, `${trigger} changes, and replaceOn names it`);
  if (outcome === 'read-only' && fields.length === 0)
    return { ...state, action: 'unchanged', matchesEntry: false, unchecked: unverified };
  const update: UpdateStep = { ...state, action: 'update', outcome: after, leftovers, losses };
  if (!after || fields.length > 0) return { ...update, change: changeOf('update', state, fields, { unverified }) };
  const movesOwnership = digestOf(ownedPart(live, manager)) !== digestOf(ownedPart(after, manager));
  return leftovers || movesOwnership
    ? { ...update, losses: [] }
    : { ...state, action: 'unchanged', matchesEntry: false };
}

async function decideRefused(context: StepContext, state: Existing, refusal: ApiError): Promise<Step> {
  const { session } = context;
  const { desired } = state;
  const { live } = state;
  const estimated = estimate(session, state);
  // An estimate passes over empty values, and one of those may be all that changes.
  const fields =
    estimated.length > 0
      ? estimated
      : diffObjects(live, mergeLocally(live, manifestToApply(session, desired, live)), [], secrecyOf(session, state));
  const trigger = hasStatus(refusal, 403, 422) ? replacementTrigger(desired, fields) : undefined;
  const isImmutable = classifyRefusal(refusal) === 'immutable';
  if (desired.policy.role === 'patch') throw rejection(session, desired, refusal);
  if (!trigger && !isImmutable) {
    if (!hasStatus(refusal, 403, 422) || classifyRefusal(refusal) !== 'other')
      throw rejection(session, desired, refusal);
    // If a new object is refused too, its faults are the ones to report.
    await proveValid(session, desired);
  }
  if (isForeign(session, state))
    throw withDetails(
      rejection(session, desired, refusal),
      'An adoption never recreates an object. Adopt it as it is, then change it.',
    );
  if (trigger) return replacement(context, state, fields, `${trigger} changes, and replaceOn names it`);
  if (holdsData(desired) || !isImmutable) throw refuseUpdate(session, desired, refusal, fields);
  const refused = immutableFields(refusal).filter((field) => field !== 'spec' && field !== '<nil>');
  const note =
    refused.length > 0 ? `${refused.join(' and ')} cannot change` : 'the cluster cannot make this change in place';
  const step = await replacement(context, state, fields, note);
  const wanted = manifestToApply(session, desired, undefined);
  if (!canKeepPods(live, wanted)) return step;
  const { expansions, effects } = await planExpansions(session, live, wanted);
  const losses = await scalingLosses(session, live, wanted);
  return { ...step, keepsPods: { expansions }, losses, change: { ...step.change, effects } };
}

async function replacement(
  context: StepContext,
  state: Existing,
  fields: FieldChange[],
  note: string,
): Promise<ReplaceStep> {
  const { session } = context;
  requireUnprotected(state, note);
  let unverified: string | undefined = session.readOnly ? UNVERIFIED_BECAUSE['read-only'] : undefined;
  if (!unverified) {
    await proveValid(session, state.desired, context.listenerFor(state.desired)).catch((error: unknown) => {
      if (!context.awaited(state.desired).other || hasFindings(error)) throw error;
      unverified = UNVERIFIED_BECAUSE['needs-earlier-writes'];
    });
  }
  return { ...state, action: 'replace', losses: [], change: changeOf('replace', state, fields, { note, unverified }) };
}

/** Whether a refusal is of the object's form, which no other write will mend. */
function hasFindings(error: unknown): boolean {
  return !(error instanceof KubelatheError && hasStatus(error.cause, 403, 500));
}

function isForeign(session: Session, { desired, live, entry }: ObjectState): boolean {
  return live !== undefined && desired.policy.role !== 'patch' && !mayUpdate(session, live, entry);
}

function secrecyOf({ secrets }: Session, { desired, entry }: ObjectState): Secrecy {
  return { paths: [...desired.secretPaths, ...(entry?.secret ?? [])], redactor: secrets };
}

function estimate(session: Session, state: ObjectState): FieldChange[] {
  const { desired, live } = state;
  const secrecy = secrecyOf(session, state);
  if (!live) return diffObjects(undefined, desired.manifest, [], secrecy);
  const manager = session.managerOf(desired.policy.role);
  const owned = ownedPart(isForeign(session, state) ? withMigratedManagers(live, deployers(session)) : live, manager);
  return estimateDiff(live, owned, manifestToApply(session, desired, live), managersOf(live, manager), secrecy);
}

function changeOf(
  action: Action,
  { desired }: ObjectState,
  fields: FieldChange[],
  { note, unverified }: Pick<Change, 'note' | 'unverified'>,
): Change {
  return { action, ...referenceTo(desired.manifest), fields, ...(note && { note }), ...(unverified && { unverified }) };
}

export function beingDeleted(live: LiveObject): KubelatheError {
  return new KubelatheError('rejected', `${displayName(referenceTo(live))} is being deleted`, {
    details: (live.metadata.finalizers ?? []).map((finalizer) => `the finalizer ${finalizer} holds it`),
    hint: 'Run the command again once it is gone.',
  });
}

/** `done` if a Job has had its run, the reason if a task must run again, and `undefined` where it is like any other object. */
function judgeJob({ desired, live, entry }: ObjectState): 'done' | { rerun: string } | undefined {
  if (desired.policy.role !== 'task') {
    return !live && entry?.expires && entry.desiredHash !== undefined && entry.desiredHash === desired.desiredHash
      ? 'done'
      : undefined;
  }
  const version = versionOf(desired.manifest) ?? '';
  if (live && versionOf(live) === version)
    return healthOf(live).state === 'failed' ? { rerun: 'its last run failed' } : undefined;
  if (entry && withSuccess(entry, live).done?.includes(version)) return 'done';
  return live && { rerun: 'the task has changed, so it runs again' };
}
