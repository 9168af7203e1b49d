/** Dry runs: asking the server what a write would do. */

import { ApiError, hasStatus } from '../../client/api-error.js';
import { valueAt, withValueAt } from '../../objects/field-path.js';
import type { IdentityKey } from '../../objects/identity.js';
import { isFields } from '../../objects/object.js';
import type { Handover } from '../adoption.js';
import { applyMember, rejection } from '../apply.js';
import type { LiveObject } from '../live.js';
import type { Member } from '../members.js';
import type { Placed } from '../placement.js';
import { classifyRefusal } from '../refusals.js';
import { strategySwitch } from '../strategy.js';
import type { StepContext } from './step.js';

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
    const outcome = await dryRun(context, member, undefined, undefined);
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

/** Returns the live object too, in the form that the dry run met: what a controller wrote since must not look like ours. */
export async function rehearseUpdate(
  context: StepContext,
  member: Member,
  seen: LiveObject,
  hands: Handover,
): Promise<{ live: LiveObject; outcome: Rehearsal }> {
  const { manifest } = member;
  if (context.session.readOnly) return { live: seen, outcome: READ_ONLY };
  if (!member.resource) return { live: seen, outcome: 'its version is not served yet' };
  // No apply can make this switch, so the rest is tried without it.
  const strategy = strategySwitch(manifest, seen);
  const tried = strategy
    ? { ...member, manifest: withValueAt(manifest, [...strategy, 'type'], 'RollingUpdate') }
    : member;
  let live = seen;
  let outcome = await dryRun(context, tried, live, hands);
  const isAhead = (): boolean =>
    isObject(outcome) && outcome.metadata.resourceVersion !== live.metadata.resourceVersion;
  for (let attempt = 0; attempt < 3 && isAhead(); attempt++) {
    const fresh = await context.session.client.find(manifest, manifest.metadata);
    if (fresh?.metadata.uid !== live.metadata.uid) break;
    live = fresh;
    if (isAhead()) outcome = await dryRun(context, tried, live, hands);
  }
  return {
    live,
    outcome: strategy && isObject(outcome) ? withValueAt(outcome, strategy, valueAt(manifest, strategy)) : outcome,
  };
}

function isObject(outcome: Rehearsal): outcome is LiveObject {
  return typeof outcome !== 'string' && !(outcome instanceof ApiError);
}

async function dryRun(
  context: StepContext,
  member: Member,
  live: LiveObject | undefined,
  hands: Handover | undefined,
): Promise<Rehearsal> {
  try {
    return await applyMember(context.session, member, live, {
      dryRun: true,
      forceConflicts: context.forceConflicts,
      hands,
      onWarning: context.listenerFor(member),
    });
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const awaited = context.awaited(member);
    const reason = classifyRefusal(error);
    if (awaited.definition) return 'its CustomResourceDefinition changes in this run';
    if (awaited.other && hasStatus(error, 403, 404) && reason !== 'rbac') {
      return 'it needs objects that this run has yet to write';
    }
    if (reason === 'allocated' && context.isBlocked(member)) return 'what it needs is not free yet';
    if (reason === 'webhook-unavailable') return 'an admission webhook did not answer the dry run';
    if ([401, 429, 502, 503, 504].includes(error.status.code)) throw error;
    return error;
  }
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
