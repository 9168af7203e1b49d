/** The errors of several runs, as one. */

import { groupBy } from '../../base/collections.js';
import { amended, isKubelatheError, KubelatheError } from '../../base/errors.js';
import { canonicalJson } from '../../base/json.js';
import type { Placements } from '../../program/placements.js';
import { describeError } from '../model/errors.js';

export interface Failure {
  /** Of a run, or of an environment. */
  name: string;
  error: unknown;
}

/** The same error in several runs is shown once. An error that is a bug is thrown as it is. */
export function combineFailures(failures: readonly Failure[], headline: string): KubelatheError {
  const known = failures.map(({ name, error }) => {
    if (isKubelatheError(error)) return { name, error };
    throw error;
  });
  const groups = [
    ...groupBy(known, ({ error: { message, location, details } }) =>
      canonicalJson([message, location, details]),
    ).values(),
  ];
  const named = groups.map((group) =>
    amended(group[0].error, { message: `${group.map(({ name }) => name).join(', ')}: ${group[0].error.message}` }),
  );
  const [first] = named;
  if (!first) throw new RangeError('there is no failure');
  if (named.length === 1) return first;
  const hints = new Set(named.flatMap(({ hint }) => hint ?? []));
  return new KubelatheError(first.code, headline, {
    details: named.flatMap(describeError),
    hint: [...hints].join('\n') || undefined,
    cause: first.cause,
  });
}

/** Says how to go on without the environments whose clusters cannot be used. It does not suggest passing over `after`. */
export function withWayOn(
  error: KubelatheError,
  placements: Placements,
  failed: ReadonlySet<string | undefined>,
): KubelatheError {
  const others = placements.envs.filter((env) => !failed.has(env));
  const later = others.filter((env) => [...placements.before(env)].some((each) => failed.has(each)));
  const flags = (envs: readonly string[]): string => envs.map((env) => `--env ${env}`).join(' ');
  const free = others.filter((env) => !later.includes(env));
  const names = [...failed].join(' and ');
  const lines = [
    error.hint,
    'Nothing was changed.',
    free.length > 0 && `To go on without ${names}, choose the environments with: ${flags(free)}`,
    later.length > 0 && `What comes after ${names} is left out too. Only if it may go first, add: ${flags(later)}`,
  ];
  return amended(error, { hint: lines.filter(Boolean).join('\n') });
}
