/** Dry runs: asking the server what a write would do. */

import { ApiError, hasStatus } from '../../client/api-error.js';
import { type FieldPath, withValueAt } from '../../objects/field-path.js';
import type { IdentityKey } from '../../objects/identity.js';
import { isFields } from '../../objects/object.js';
import type { DesiredObject, ScopedObject } from '../model/desired.js';
import type { LiveObject } from '../model/live.js';
import { isDenial } from '../ssa/admission.js';
import type { ManagerFilter } from '../ssa/adopt.js';
import { rejection, serverSideApply } from '../ssa/apply.js';
import { classifyRefusal, orRefusal } from '../ssa/errors.js';
import { converge } from './converge.js';
import type { UnverifiedReason } from './reasons.js';
import type { StepContext } from './types.js';

/** The object as it would be, the server's refusal, or the reason why the server cannot say yet. */
export type DryRunResult = LiveObject | ApiError | UnverifiedReason;

/** Dry-runs a creation, and says why not if it cannot. A refusal is thrown. */
export async function dryRunCreate(
  context: StepContext,
  desired: DesiredObject,
): Promise<{ unverified?: UnverifiedReason; isWellFormed?: boolean }> {
  const { session } = context;
  if (session.readOnly) return { unverified: 'read-only' };
  if (!desired.resource) return { unverified: 'kind-not-served' };
  if (!(await context.needsDryRun(desired))) return {};
  if (!context.awaited(desired).namespace) {
    const answer = await dryApply(context, desired, undefined, undefined);
    const outcome = answer instanceof ApiError ? excuse(context, desired, answer) : answer;
    if (outcome instanceof ApiError) throw rejection(session, desired, outcome);
    return typeof outcome === 'string' ? { unverified: outcome } : {};
  }
  // The Namespace does not exist yet, so try `default`. Validation is the same there and admission is not, so only
  // validation counts.
  const manifest = withValueAt(desired.manifest, ['metadata', 'namespace'], 'default');
  const isWellFormed = await serverSideApply(session, { ...desired, manifest }, undefined, {
    dryRun: true,
    forceConflicts: false,
    onWarning: context.listenerFor(desired),
  }).then(
    () => true,
    (error: unknown) => {
      const malformed = hasStatus(error, 400, 422, 500) && classifyRefusal(error) === 'other';
      if (malformed && !context.awaited(desired).crd) throw rejection(session, desired, error);
      return false;
    },
  );
  return { unverified: 'no-namespace', isWellFormed };
}

export interface UpdateDryRun {
  /** The live object as the dry run met it, so that a controller's later write does not show as our change. */
  live: LiveObject;
  outcome: DryRunResult;
  /** Set if an apply alone will not do. It lists the fields that must be removed in the same write. */
  leftovers?: FieldPath[];
}

export async function dryRunUpdate(
  context: StepContext,
  desired: DesiredObject,
  seen: LiveObject,
  managers: ManagerFilter,
): Promise<UpdateDryRun> {
  const { manifest } = desired;
  if (context.session.readOnly) return { live: seen, outcome: 'read-only' };
  if (!desired.resource) return { live: seen, outcome: 'version-not-served' };
  const dryRun = async (live: LiveObject): Promise<Omit<UpdateDryRun, 'live'>> => {
    const { outcome, leftovers } = await converge(
      context,
      desired,
      live,
      managers,
      await dryApply(context, desired, live, managers),
    );
    return { outcome: outcome instanceof ApiError ? excuse(context, desired, outcome) : outcome, leftovers };
  };
  let live = seen;
  let result = await dryRun(live);
  const isAhead = (): boolean =>
    isObject(result.outcome) && result.outcome.metadata.resourceVersion !== live.metadata.resourceVersion;
  for (let attempt = 0; attempt < 3 && isAhead(); attempt++) {
    const fresh = await context.session.client.find(manifest, manifest.metadata);
    if (fresh?.metadata.uid !== live.metadata.uid) break;
    live = fresh;
    if (isAhead()) result = await dryRun(live);
  }
  return { live, ...result };
}

function isObject(outcome: DryRunResult): outcome is LiveObject {
  return typeof outcome !== 'string' && !(outcome instanceof ApiError);
}

function dryApply(
  context: StepContext,
  desired: DesiredObject,
  live: LiveObject | undefined,
  managers: ManagerFilter | undefined,
): Promise<LiveObject | ApiError> {
  const { session, forceConflicts } = context;
  const onWarning = context.listenerFor(desired);
  return orRefusal(serverSideApply(session, desired, live, { dryRun: true, forceConflicts, managers, onWarning }));
}

/** Why a refusal is not final, or else the refusal itself. */
function excuse(context: StepContext, desired: DesiredObject, error: ApiError): UnverifiedReason | ApiError {
  const awaited = context.awaited(desired);
  const reason = classifyRefusal(error);
  if (awaited.crd) return 'crd-changes';
  if (isDenial(error) && context.liftsDenial(desired, error)) return 'denial-may-lift';
  if (awaited.other && hasStatus(error, 403, 404) && reason !== 'rbac') return 'needs-earlier-writes';
  if (reason === 'allocated' && context.isBlocked(desired)) return 'still-allocated';
  if (reason === 'webhook-unavailable') return 'webhook-unavailable';
  return error;
}

/** The keys of one object for each namespace, kind and set of fields. */
export function oneOfEachShape(objects: readonly ScopedObject[]): Set<IdentityKey> {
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
