/** Finds out, by dry runs, whether an update needs more than an apply to give what a first deploy would. */

import { isDeepStrictEqual } from 'node:util';
import { KubelatheError } from '../../base/errors.js';
import { ApiError, hasStatus } from '../../client/api-error.js';
import { type FieldPath, formatPath } from '../../objects/field-path.js';
import { displayName } from '../../objects/identity.js';
import type { DesiredObject } from '../model/desired.js';
import type { LiveObject } from '../model/live.js';
import { type ManagerFilter, withMigratedManagers } from '../ssa/adopt.js';
import { correct } from '../ssa/correct.js';
import { classifyRefusal, orRefusal, refusedFields } from '../ssa/errors.js';
import { manifestToApply } from '../ssa/ignore.js';
import { findLeftovers, suspectsOf } from '../ssa/leftovers.js';
import type { StepContext } from './types.js';

export interface Convergence {
  outcome: LiveObject | ApiError;
  leftovers?: FieldPath[];
}

/** A guess with more fields than this is not narrowed down one by one. */
const MOST_NARROWED = 12;

/** `applied` is what the dry run of the apply alone gave. The server has looked for field conflicts in it. */
export async function converge(
  context: StepContext,
  desired: DesiredObject,
  seen: LiveObject,
  managers: ManagerFilter,
  applied: LiveObject | ApiError,
): Promise<Convergence> {
  const { session } = context;
  if (desired.policy.role === 'patch') return { outcome: applied };
  const isApplied = !(applied instanceof ApiError);
  // An object that has no record of its managers gains `before-first-apply` only in an apply.
  const { managedFields = isApplied ? applied.metadata.managedFields : undefined } = seen.metadata;
  const live =
    managedFields === seen.metadata.managedFields ? seen : { ...seen, metadata: { ...seen.metadata, managedFields } };
  const base = withMigratedManagers(live, managers);
  const wanted = manifestToApply(session, desired, base);
  const known = findLeftovers(base, wanted);
  const attempt = async (more: readonly FieldPath[]): Promise<Convergence> => {
    const leftovers = [...(known ?? []), ...more];
    const options = { managers, dryRun: true, onWarning: context.listenerFor(desired) };
    return { leftovers, outcome: await orRefusal(correct(session, live, () => wanted, leftovers, options)) };
  };
  const passes = ({ outcome }: Convergence): boolean => !(outcome instanceof ApiError);

  // A dry run can neither move fields from a former deployer nor mend `managedFields`, so a patch shows what follows those.
  const needsPatch = base !== live || (!isApplied && classifyRefusal(applied) === 'removed-version');
  const first = known || needsPatch ? await attempt([]) : { outcome: applied };
  if (!(first.outcome instanceof ApiError)) {
    if (isApplied && !needsPatch && hasSameContent(first.outcome, applied)) return { outcome: applied };
    return { outcome: first.outcome, leftovers: known };
  }
  if (!hasStatus(first.outcome, 400, 422) || classifyRefusal(first.outcome) === 'immutable') return first;

  for (const { paths, holders } of suspectsOf(base, wanted, refusedFields(first.outcome))) {
    let [needed, result] = [paths, await attempt(paths)];
    if (!passes(result)) continue;
    for (const path of paths.length > 1 && paths.length <= MOST_NARROWED ? paths : []) {
      const fewer = needed.filter((each) => each !== path);
      const narrower = fewer.length > 0 ? await attempt(fewer) : undefined;
      if (narrower && passes(narrower)) [needed, result] = [fewer, narrower];
    }
    if (holders.length === 0 || context.forceConflicts || desired.policy.force) return result;
    throw new KubelatheError(
      'field-conflict',
      `${displayName(desired.identity)} has fields that cannot stay beside the program's`,
      {
        location: desired.origin(),
        details: needed.map((path) => `${formatPath(path)} is held by ${holders.join(' or ')}`),
        hint: 'To remove them, pass --force-conflicts.',
      },
    );
  }
  return { outcome: first.outcome };
}

function hasSameContent(corrected: LiveObject, applied: LiveObject): boolean {
  const contentOf = ({ metadata: _, ...content }: LiveObject): unknown => content;
  return isDeepStrictEqual(contentOf(corrected), contentOf(applied));
}
