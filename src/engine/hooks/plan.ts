/** Which hooks of which charts a run is due for, and where they go in its order. */

import { groupBy } from '../../base/collections.js';
import { digestOf } from '../../base/digest.js';
import { isDefinition } from '../../objects/crd.js';
import { displayName, type IdentityKey, isKind } from '../../objects/identity.js';
import { breakCycles, type Edge, type Graph, type GraphNode, isObjectNode } from '../graph/graph.js';
import type { ChartRecord, Entry } from '../inventory/inventory.js';
import type { Store } from '../inventory/store.js';
import type { Member } from '../model/desired.js';
import type { Change } from '../model/results.js';
import type { Step } from '../plan/types.js';
import type { Session } from '../session/session.js';
import type { Observation } from '../ssa/read.js';
import { hookChange, storedHooks } from './select.js';

export interface ChartPlan {
  id: string;
  /** What to record before the run. It is `pending` until its last hook has run. */
  record: ChartRecord;
  /** The program's hooks. */
  steps: Step[];
  /** The hooks that may run. */
  hooks: Member[];
  changes: Change[];
}

export function hookNode(moment: 'pre' | 'post', chart: string): GraphNode {
  return `#the ${moment} hooks of ${chart}`;
}

export function isHook({ member }: Step): boolean {
  return member.tuning.role === 'hook';
}

/** A chart's outline leaves secrets out, so a hook's own digest tells whether one has changed. */
export function hasNewSecret(step: Step): boolean {
  const { member, entry } = step;
  return isHook(step) && member.wanted !== undefined && entry?.wanted !== undefined && member.wanted !== entry.wanted;
}

/**
 * The objects of hooks that their chart no longer renders, as one does that makes a key only while `lookup` finds none. As
 * under Helm they stay, for as long as the chart does. An entry that names no chart may be any chart's.
 */
export function dormantHooks(
  { inventory }: Store,
  steps: ReadonlyMap<IdentityKey, Step>,
  { objects, unread }: Observation,
): Map<IdentityKey, Entry> {
  const charts = new Set([...steps.values()].flatMap(({ member }) => member.tuning.chart ?? []));
  return new Map(
    [...inventory.entries].filter(
      ([key, { role, chart, uid }]) =>
        role === 'hook' &&
        !steps.has(key) &&
        (objects.has(key) || (unread.has(key) && uid !== undefined)) &&
        (chart === undefined ? charts.size > 0 : charts.has(chart)),
    ),
  );
}

/** Adds two nodes for each chart to `order`. A `rollback` has no hooks of its own, and runs the stored ones. */
export function planCharts(
  session: Session,
  store: Store,
  all: ReadonlyMap<IdentityKey, Step>,
  dormant: ReadonlyMap<IdentityKey, Entry>,
  order: Graph,
  mode: { rollback: boolean; hooks: boolean },
): ChartPlan[] {
  const charts = groupBy(
    [...all.values()].filter(({ member }) => member.tuning.chart),
    ({ member }) => member.tuning.chart ?? '',
  );
  const plans = [...charts].map(([id, ofChart]): ChartPlan => {
    const [steps, members] = [ofChart.filter(isHook), ofChart.filter((step) => !isHook(step))];
    const earlier = store.inventory.charts[id];
    const parts = [
      ...ofChart.map((step) => [step.member.key, isHook(step) && (step.member.shape ?? step.member.wanted)]),
      ...[...dormant].filter(([, { chart }]) => chart === id).map(([key, { shape, wanted }]) => [key, shape ?? wanted]),
    ];
    const outline = mode.rollback ? (earlier?.outline ?? '') : digestOf(parts.map((part) => part.join()).toSorted());
    const differs =
      outline !== earlier?.outline ||
      steps.some(hasNewSecret) ||
      members.some(({ member, entry, unchecked }) => !unchecked && member.wanted !== entry?.wanted);
    let pending = earlier?.pending === 'delete' ? 'install' : earlier?.pending;
    // Helm has installed what is adopted, and to take it over changes nothing.
    if (!earlier) pending = members.some(({ change }) => change?.action === 'adopt') ? undefined : 'install';
    else if (mode.rollback) pending = differs ? 'rollback' : undefined;
    else if (differs && pending !== 'install') pending = 'upgrade';
    const hooks = !mode.hooks
      ? []
      : mode.rollback
        ? storedHooks(session, store, id)
        : steps.map(({ member }) => member);
    place(order, id, steps, members);
    return {
      id,
      record: { outline, pending },
      steps,
      hooks,
      changes: pending ? hooks.flatMap((hook) => hookChange(hook, pending) ?? []) : [],
    };
  });
  const describe = (node: GraphNode): string => {
    const step = isObjectNode(node) ? all.get(node) : undefined;
    return step ? displayName(step.member.identity) : node.slice(1);
  };
  if (plans.length > 0) breakCycles(order, describe);
  return plans;
}

/** As in Helm, post hooks follow once the objects exist: a workload may be waiting for one of them. */
function place(order: Graph, id: string, hooks: readonly Step[], members: readonly Step[]): void {
  const [pre, post] = [hookNode('pre', id), hookNode('post', id)];
  const comesFirst = ({ member }: Step): boolean =>
    isKind(member.manifest, 'Namespace') || isDefinition(member.manifest);
  const inChart = new Set([...hooks, ...members.filter((step) => !comesFirst(step))].map(({ member }) => member.key));
  const needed = hooks
    .flatMap(({ member }) => order.get(member.key) ?? [])
    .filter(({ to }) => isObjectNode(to) && !inChart.has(to));
  const first = members.filter(comesFirst).map(({ member }): Edge => ({ to: member.key, ready: 'always' }));
  order.set(pre, [...needed, ...first]);
  order.set(
    post,
    [pre, ...members.map(({ member }) => member.key)].map((to) => ({ to, explicit: true })),
  );
  for (const { member } of members)
    if (inChart.has(member.key)) order.get(member.key)?.push({ to: pre, explicit: true });
}

export function deleteHookChanges(session: Session, store: Store, charts: readonly string[]): Change[] {
  return charts
    .flatMap((chart) => storedHooks(session, store, chart))
    .flatMap((hook) => hookChange(hook, 'delete') ?? []);
}
