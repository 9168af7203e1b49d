/** The order of runs, beyond what their needs say: environments, shared objects, and the reverse of it all for `down`. */

import { findPath, groupBy } from '../../base/collections.js';
import { ignoreStatus } from '../../client/api-error.js';
import type { Placements } from '../../program/placements.js';
import { stackCycle } from '../../program/placements.js';
import { MEMBER_LABEL } from '../model/names.js';
import { applySetId } from '../session/session.js';
import { Namespace } from '../../generated/api/core/v1.js';
import type { StackRun } from './stack-run.js';

/** Makes each run wait for every run of the environments before its own or, `inReverse`, after its own. */
export function orderEnvironments(runs: readonly StackRun[], placements: Placements, inReverse: boolean): void {
  for (const run of runs) {
    const before = placements.before(run.target.env ?? undefined);
    for (const other of before.size > 0 ? runs : []) {
      if (other === run || ![...other.envs].some((env) => env !== undefined && before.has(env))) continue;
      if (inReverse) other.waitsFor.add(run);
      else run.waitsFor.add(other);
    }
  }
  // A stack that takes no part in an environment may be needed from one that comes before its own.
  for (const run of runs)
    for (const needed of run.earlier) {
      const back = needed.target.env === run.target.env ? undefined : pathBetween(needed, run);
      if (back) throw stackCycle([run, ...back].map(({ target }) => target.name));
    }
}

/** Puts a run after another, and says whether that could be done without a cycle. */
export function putAfter(run: StackRun, other: StackRun): boolean {
  if (pathBetween(other, run)) return false;
  run.earlier.add(other);
  return true;
}

/** The runs in their given order, but each after its predecessors. */
export function sorted(runs: readonly StackRun[]): StackRun[] {
  const position = new Map(runs.map((run, index) => [run, index]));
  const result = new Set<StackRun>();
  const add = (run: StackRun): void => {
    if (result.has(run) || !position.has(run)) return;
    for (const each of run.predecessors.toSorted((a, b) => (position.get(a) ?? 0) - (position.get(b) ?? 0))) add(each);
    result.add(run);
  };
  runs.forEach(add);
  return [...result];
}

/**
 * For `down`, which builds no object: a stack goes after those that need it, by the program or by their state, and after
 * those whose state is in a Namespace that it owns.
 */
export async function orderRemovals(
  runs: readonly StackRun[],
  needsOf: (run: StackRun) => Promise<StackRun[]>,
): Promise<void> {
  for (const run of runs) for (const needed of await needsOf(run)) putAfter(needed, run);
  const byId = new Map(runs.map((run) => [`${run.cluster.id} ${applySetId(run.target)}`, run]));
  const neighbours = groupBy(runs, ({ cluster, target }) => `${cluster.id} ${target.namespace}`);
  const owners = await Promise.all(
    [...neighbours.values()].map(async ([{ cluster, target }]) => {
      const namespace = await cluster.limit(() =>
        cluster.client.find(Namespace, { name: target.namespace }).catch(ignoreStatus(403)),
      );
      return byId.get(`${cluster.id} ${namespace?.metadata.labels?.[MEMBER_LABEL]}`);
    }),
  );
  for (const [index, group] of [...neighbours.values()].entries()) {
    const owner = owners[index];
    for (const run of group) if (owner) putAfter(owner, run);
  }
}

function pathBetween(from: StackRun, to: StackRun): StackRun[] | undefined {
  return findPath(from, to, ({ predecessors }) => predecessors);
}
