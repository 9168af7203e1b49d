/** What ties stacks to each other: a stack records what it needs, and a needed stack is not removed. */

import { KubelatheError } from '../../base/errors.js';
import { count } from '../../base/text.js';
import { type Declaration, type Program, stacksNeededBy } from '../../program/program.js';
import { listStacks, namespaceOf, qualifiedName } from '../inventory/stacks.js';
import type { Ties } from '../model/ties.js';
import type { Session } from '../session/session.js';

/** Stacks that are read by name alone do not count, since such a read says nothing of which stack must outlive which. */
export async function tiesOf(session: Session, program: Program, declaration: Declaration): Promise<Ties | undefined> {
  const byName = new Map(
    stacksNeededBy(program, declaration).flatMap((each) => (each.definition ? [[each.stack, each]] : [])),
  );
  const needs = await Promise.all(
    [...byName].map(async ([stack, reference]) => {
      const namespace = await namespaceOf(session, reference);
      return namespace === undefined ? stack : qualifiedName({ namespace, stack });
    }),
  );
  return needs.length > 0 ? { needs: needs.toSorted() } : undefined;
}

/** Until a run succeeds, objects of the revision before may still be there, with the needs of that revision. */
export function withEarlierNeeds(ties: Ties | undefined, earlier: Ties | undefined): Ties | undefined {
  return earlier ? { ...ties, needs: [...new Set([...(ties?.needs ?? []), ...earlier.needs])].toSorted() } : ties;
}

export async function requireNoDependents(session: Session): Promise<void> {
  const deployed = await listStacks(session.client, [session.namespace]);
  const dependents = deployed.filter(
    (each) => each.needs.includes(qualifiedName(session)) && !session.upstream?.removes(each),
  );
  if (dependents.length === 0) return;
  const verb = dependents.length === 1 ? 'needs' : 'need';
  throw new KubelatheError(
    'has-dependents',
    `${count(dependents.length, 'deployed stack')} ${verb} the stack ${session.stack}`,
    {
      details: dependents.map(({ stack, namespace }) => `the stack ${stack}, in the namespace ${namespace}`),
      hint: 'Remove those first, or deploy them without that need. To go ahead though they may break, pass --ignore-dependents.',
    },
  );
}
