/** Which hooks of which charts a run is due for, and where they go in its order. */

import { groupBy } from '../../base/collections.js';
import { digestOf } from '../../base/digest.js';
import { isCrd } from '../../objects/crd.js';
import { displayName, type IdentityKey, isKind } from '../../objects/identity.js';
import { breakCycles, type Edge, type Graph, type GraphNode, isObjectNode } from '../graph/graph.js';
import type { ChartRecord, InventoryEntry } from '../inventory/inventory.js';
import type { Store } from '../inventory/store.js';
import type { DesiredObject } from '../model/desired.js';
import type { Change } from '../model/results.js';
import { type Step, uncheckedReason } from '../plan/types.js';
import type { Session } from '../session/session.js';
import type { LiveState } from '../ssa/read.js';
import { hookChange, storedHooks } from './select.js';

export interface ChartPlan {
  id: string;
  /** What to record before the run. It is `pending` until its last hook has run. */
  record: ChartRecord;
  /** The program's hooks. */
  steps: Step[];
  /** The hooks that may run. */
  hooks: DesiredObject[];
  changes: Change[];
}

export function hookNode(moment: 'pre' | 'post', chart: string): GraphNode {
  return `#the ${moment} hooks of ${chart}`;
}

export function isHook({ desired }: Step): boolean {
  return desired.policy.role === 'hook';
}

/** A chart's outline leaves secrets out, so a hook's own digest tells whether one has changed. */
export function hasNewSecret(step: Step): boolean {
  const { desired, entry } = step;
  return (
    isHook(step) &&
    desired.desiredHash !== undefined &&
    entry?.desiredHash !== undefined &&
    desired.desiredHash !== entry.desiredHash
  );
}

/**
 * The objects of hooks that their chart no longer renders, as one does that makes a key only while `lookup` finds none. As
 * under Helm they stay, for as long as the chart does. An entry that names no chart may be any chart's.
 */
export function dormantHooks(
  { inventory }: Store,
  steps: ReadonlyMap<IdentityKey, Step>,
  { objects, unread }: LiveState,
): Map<IdentityKey, InventoryEntry> {
  const charts = new Set([...steps.values()].flatMap(({ desired }) => desired.policy.chart ?? []));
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
  dormant: ReadonlyMap<IdentityKey, InventoryEntry>,
  order: Graph,
  mode: { rollback: boolean; hooks: boolean },
): ChartPlan[] {
  const charts = groupBy(
    [...all.values()].filter(({ desired }) => desired.policy.chart),
    ({ desired }) => desired.policy.chart ?? '',
  );
  const plans = [...charts].map(([id, ofChart]): ChartPlan => {
    const [steps, members] = [ofChart.filter(isHook), ofChart.filter((step) => !isHook(step))];
    const earlier = store.inventory.charts[id];
    const parts = [
      ...ofChart.map((step) => [
        step.desired.key,
        isHook(step) && (step.desired.redactedHash ?? step.desired.desiredHash),
      ]),
      ...[...dormant]
        .filter(([, { chart }]) => chart === id)
        .map(([key, { redactedHash: shape, desiredHash: wanted }]) => [key, shape ?? wanted]),
    ];
    const outline = mode.rollback
      ? (earlier?.contentHash ?? '')
      : digestOf(parts.map((part) => part.join()).toSorted());
    const differs =
      outline !== earlier?.contentHash ||
      steps.some(hasNewSecret) ||
      members.some((step) => !uncheckedReason(step) && step.desired.desiredHash !== step.entry?.desiredHash);
    let pending = earlier?.pending === 'delete' ? 'install' : earlier?.pending;
    // Helm has installed what is adopted, and to take it over changes nothing.
    if (!earlier) pending = members.some(({ change }) => change?.action === 'adopt') ? undefined : 'install';
    else if (mode.rollback) pending = differs ? 'rollback' : undefined;
    else if (differs && pending !== 'install') pending = 'upgrade';
    const hooks = !mode.hooks
      ? []
      : mode.rollback
        ? storedHooks(session, store, id)
        : steps.map(({ desired }) => desired);
    place(order, id, steps, members);
    return {
      id,
      record: { contentHash: outline, pending },
      steps,
      hooks,
      changes: pending ? hooks.flatMap((hook) => hookChange(hook, pending) ?? []) : [],
    };
  });
  const describe = (node: GraphNode): string => {
    const step = isObjectNode(node) ? all.get(node) : undefined;
    return step ? displayName(step.desired.identity) : node.slice(1);
  };
  if (plans.length > 0) breakCycles(order, describe);
  return plans;
}

/** As in Helm, post hooks follow once the objects exist: a workload may be waiting for one of them. */
function place(order: Graph, id: string, hooks: readonly Step[], members: readonly Step[]): void {
  const [pre, post] = [hookNode('pre', id), hookNode('post', id)];
  const comesFirst = ({ desired }: Step): boolean => isKind(desired.manifest, 'Namespace') || isCrd(desired.manifest);
  const inChart = new Set([...hooks, ...members.filter((step) => !comesFirst(step))].map(({ desired }) => desired.key));
  const needed = hooks
    .flatMap(({ desired }) => order.get(desired.key) ?? [])
    .filter(({ to }) => isObjectNode(to) && !inChart.has(to));
  const first = members.filter(comesFirst).map(({ desired }): Edge => ({ to: desired.key, ready: 'always' }));
  order.set(pre, [...needed, ...first]);
  order.set(
    post,
    [pre, ...members.map(({ desired }) => desired.key)].map((to) => ({ to, explicit: true })),
  );
  for (const { desired } of members)
    if (inChart.has(desired.key)) order.get(desired.key)?.push({ to: pre, explicit: true });
}

export function deleteHookChanges(session: Session, store: Store, charts: readonly string[]): Change[] {
  return charts
    .flatMap((chart) => storedHooks(session, store, chart))
    .flatMap((hook) => hookChange(hook, 'delete') ?? []);
}
