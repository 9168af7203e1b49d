/** Dry runs: asking the server what a write would do. */

import { ApiError, hasStatus } from '../../client/api-error.js';
import { type FieldPath, withValueAt } from '../../objects/field-path.js';
import type { IdentityKey } from '../../objects/identity.js';
import { isFields } from '../../objects/object.js';
import type { Member, Placed } from '../model/desired.js';
import type { LiveObject } from '../model/live.js';
import { isDenial } from '../ssa/admission.js';
import type { Handover } from '../ssa/adopt.js';
import { applyMember, rejection } from '../ssa/apply.js';
import { classifyRefusal, orRefusal } from '../ssa/errors.js';
import { converge } from './converge.js';
import type { StepContext } from './types.js';

/** The object as it would be, the server's refusal, or the reason why the server cannot say yet. */
export type Rehearsal = LiveObject | ApiError | string;

export const READ_ONLY = 'the plan is read-only';

/** Dry-runs a creation, and says why not if it cannot. A refusal is thrown. */
export async function rehearseCreate(
  context: StepContext,
  member: Member,
): Promise<{ unverified?: string; isWellFormed?: boolean }> {
  const { session } = context;
  if (session.readOnly) return { unverified: READ_ONLY };
  if (!member.resource) return { unverified: 'its kind is not served yet' };
  if (!(await context.rehearses(member))) return {};
  if (!context.awaited(member).namespace) {
    const answer = await dryApply(context, member, undefined, undefined);
    const outcome = answer instanceof ApiError ? excuse(context, member, answer) : answer;
    if (outcome instanceof ApiError) throw rejection(session, member, outcome);
    return typeof outcome === 'string' ? { unverified: outcome } : {};
  }
  // An object is as valid in one namespace as in another. Admission is not, so only findings of form count.
  const manifest = withValueAt(member.manifest, ['metadata', 'namespace'], 'default');
  const isWellFormed = await applyMember(session, { ...member, manifest }, undefined, {
    dryRun: true,
    forceConflicts: false,
    onWarning: context.listenerFor(member),
  }).then(
    () => true,
    (error: unknown) => {
      const malformed = hasStatus(error, 400, 422, 500) && classifyRefusal(error) === 'other';
      if (malformed && !context.awaited(member).definition) throw rejection(session, member, error);
      return false;
    },
  );
  return { unverified: 'its namespace does not exist yet', isWellFormed };
}

export interface UpdateRehearsal {
  /** The live object in the form that the dry run met: what a controller wrote since must not look like ours. */
  live: LiveObject;
  outcome: Rehearsal;
  /** Set if an apply alone will not do. It lists the fields that must be removed in the same write. */
  leftovers?: FieldPath[];
}

export async function rehearseUpdate(
  context: StepContext,
  member: Member,
  seen: LiveObject,
  hands: Handover,
): Promise<UpdateRehearsal> {
  const { manifest } = member;
  if (context.session.readOnly) return { live: seen, outcome: READ_ONLY };
  if (!member.resource) return { live: seen, outcome: 'its version is not served yet' };
  const rehearse = async (live: LiveObject): Promise<Omit<UpdateRehearsal, 'live'>> => {
    const { outcome, leftovers } = await converge(
      context,
      member,
      live,
      hands,
      await dryApply(context, member, live, hands),
    );
    return { outcome: outcome instanceof ApiError ? excuse(context, member, outcome) : outcome, leftovers };
  };
  let live = seen;
  let result = await rehearse(live);
  const isAhead = (): boolean =>
    isObject(result.outcome) && result.outcome.metadata.resourceVersion !== live.metadata.resourceVersion;
  for (let attempt = 0; attempt < 3 && isAhead(); attempt++) {
    const fresh = await context.session.client.find(manifest, manifest.metadata);
    if (fresh?.metadata.uid !== live.metadata.uid) break;
    live = fresh;
    if (isAhead()) result = await rehearse(live);
  }
  return { live, ...result };
}

function isObject(outcome: Rehearsal): outcome is LiveObject {
  return typeof outcome !== 'string' && !(outcome instanceof ApiError);
}

function dryApply(
  context: StepContext,
  member: Member,
  live: LiveObject | undefined,
  hands: Handover | undefined,
): Promise<LiveObject | ApiError> {
  const { session, forceConflicts } = context;
  const onWarning = context.listenerFor(member);
  return orRefusal(applyMember(session, member, live, { dryRun: true, forceConflicts, hands, onWarning }));
}

/** Why a refusal is not final, or else the refusal itself. */
function excuse(context: StepContext, member: Member, error: ApiError): string | ApiError {
  const awaited = context.awaited(member);
  const reason = classifyRefusal(error);
  if (awaited.definition) return 'its CustomResourceDefinition changes in this run';
  if (isDenial(error) && context.liftsDenial(member, error)) return 'what denies it now changes in this run';
  if (awaited.other && hasStatus(error, 403, 404) && reason !== 'rbac')
    return 'it needs objects that this run has yet to write';
  if (reason === 'allocated' && context.isBlocked(member)) return 'what it needs is not free yet';
  if (reason === 'webhook-unavailable') return 'an admission webhook did not answer the dry run';
  return error;
}

/** The keys of one object for each namespace, kind and set of fields. */
export function oneOfEachShape(objects: readonly Placed[]): Set<IdentityKey> {
  return new Set(
    new Map(
      objects.map(({ key, identity, manifest }) => [
        `${identity.namespace}/${identity.kind}/${shapeOf(manifest)}`,
        key,
      ]),
    ).values(),
  );
}

/** The fields of a value and their types, without their contents. */
function shapeOf(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(shapeOf).join()}]`;
  if (!isFields(value)) return typeof value;
  return `{${Object.entries(value)
    .map(([name, field]) => `${name}:${shapeOf(field)}`)
    .join()}}`;
}
