import { isKubelatheError, type KubelatheError } from '../../base/errors.js';
import { displayName, type IdentityKey, keyOf, keyOfObject } from '../../objects/identity.js';
import type { Fields } from '../../objects/object.js';
import { distinct } from '../../program/collection.js';
import { type Declaration, requireObjects } from '../../program/program.js';
import type { Unknown } from '../../program/resolve/answers.js';
import type { Resolved } from '../../program/resolve/resolve.js';
import { scopeObjects } from '../desired/scope.js';
import type { Graph } from '../graph/graph.js';
import { creationOrder } from '../graph/order.js';
import { type ChartPlan, deleteHookChanges, dormantHooks, isHook, planCharts } from '../hooks/plan.js';
import type { InventoryEntry } from '../inventory/inventory.js';
import { readStateNamespace, stateNamespaceKey } from '../inventory/namespace.js';
import type { Store } from '../inventory/store.js';
import type { ScopedObject } from '../model/desired.js';
import { combineErrors, Refusal } from '../model/errors.js';
import { referenceTo } from '../model/live.js';
import type { Plan } from '../model/results.js';
import type { Session } from '../session/session.js';
import { ClusterState } from './cluster-state.js';
import { beingDeleted } from './decide.js';
import { planDigest } from './digest.js';
import { dryRunDeletions, laterDeletions } from './dry-run-deletions.js';
import { planReturns, type Returns } from './give-back.js';
import { type DeletionContext, judgePruning } from './judge-deletions.js';
import { planTransfers, type Transfer } from './node-ports.js';
import { planOutputs } from './output-changes.js';
import { Planner } from './planner.js';
import { planPruning, type PrunePlan, type PruneStep } from './prune.js';
import { effectOnPods } from './replace.js';
import { type BuildOptions, type DesiredState, type Step, uncheckedReason, writes } from './types.js';

/** A plan, with all that is needed to carry it out. */
export interface ExecutionPlan extends PrunePlan {
  store: Store;
  steps: Map<IdentityKey, Step>;
  order: Graph;
  /** The removals that must come before a step, by the step's key. */
  blockers: Map<IdentityKey, PruneStep[]>;
  /** What other members must give up first, by the step's key. */
  transfers: Map<IdentityKey, Transfer[]>;
  /** The steps whose dry run admission denied, because of something that the run changes first. */
  denied: Set<IdentityKey>;
  /** Why there may be further objects. */
  pending: Unknown[];
  outputs: Resolved<Fields>;
  charts: ChartPlan[];
  /** The charts that the stack has, and no longer wants. */
  staleCharts: string[];
  /** The charts that were adopted, and that a rollback gives back. Their delete hooks do not run. */
  returnedCharts: string[];
  returnedReleases: Returns['releases'];
  deletions: DeletionContext;
  /** What a rollback cannot restore. It restores the rest, and then fails. */
  unrestored: string[];
  plan: Plan;
}

/** The errors of one object that do not stop the others from being judged. */
const REFUSALS = new Set(['rejected', 'field-conflict', 'protected', 'missing-secret', 'unresolved']);

/** Works out what `up` would do. It writes nothing, and throws whatever would stop `up` before its first change. */
export async function buildPlan(
  session: Session,
  desiredState: DesiredState,
  opening: Store | Promise<Store>,
  options: BuildOptions,
): Promise<ExecutionPlan> {
  const { declaration } = desiredState;
  const [store, objects] = await Promise.all([opening, wantedObjects(session, declaration)]);
  const { entries } = store.inventory;
  const cluster = new ClusterState(session, store, options, options.sampleCreations ?? false);
  await cluster.add(objects, entries.values());
  const planner = new Planner(session, cluster, options.secrets);
  const pending = await planner.expand(declaration.later);
  const isBlind =
    options.secrets !== 'require' && declaration.later.length > 0 && session.secretReader.bySource.size === 0;
  if (isBlind && [...entries].some(([key, { conditional }]) => conditional && !cluster.scoped.has(key)))
    pending.push({ reason: 'secrets are not read, and some objects depend on their values' });
  if (desiredState.restores === undefined && pending.length === 0)
    requireObjects({
      objects: [...cluster.scoped.values()].filter(
        ({ key }) => key !== stateNamespaceKey(session) || declaration.objects.length > 0,
      ),
      later: [],
    });
  const steps = await planSteps(planner, [...cluster.scoped.values()]);
  const outputs = await planner.resolveOutputs(declaration.outputs, declaration.host);
  const transfers = planTransfers(session, steps);
  const order = creationOrder(
    [...steps.values()].map(({ desired: { key, identity, manifest, after } }) => ({
      key,
      identity,
      manifest,
      after: [...after, ...(cluster.denialCauses.get(key) ?? [])],
      follows: transfers.get(key)?.map(({ holder }) => keyOfObject(holder)),
    })),
  );

  const dormant = dormantHooks(store, steps, cluster.liveState);
  const charts = planCharts(session, store, steps, dormant, order, {
    rollback: desiredState.restores !== undefined,
    hooks: options.hooks !== false,
  });
  const stays = (key: IdentityKey, entry: InventoryEntry): boolean =>
    pending.length > 0 ||
    steps.has(key) ||
    (!desiredState.releases?.(entry) &&
      (dormant.has(key) || key === stateNamespaceKey(session) || desiredState.keeps?.(entry) === true));
  const stale = [...entries].filter(([key, entry]) => !stays(key, entry)).map(([, entry]) => entry);
  const unwanted = Object.keys(pending.length > 0 ? {} : store.inventory.charts).filter(
    (id) => !charts.some((chart) => chart.id === id),
  );
  const returnedCharts = unwanted.filter((id) =>
    stale.some((entry) => entry.chart === id && entry.adoptedIn && desiredState.releases?.(entry)),
  );
  const staleCharts = unwanted.filter(
    (id) =>
      !returnedCharts.includes(id) &&
      (desiredState.restores !== 'nothing' || store.inventory.charts[id]?.pending === 'install'),
  );
  const pruneSteps = planPruning(session, stale, steps.keys(), cluster.liveState, desiredState.releases);
  const replacements = [...steps.values()].filter((step) => step.action === 'replace');
  const replaced = replacements.flatMap(({ live, keepsPods }) =>
    keepsPods || live.metadata.deletionTimestamp ? [] : live,
  );
  const cascade = await judgePruning(session, store.secretState, pruneSteps.pruneSteps, replaced, {
    entries,
    isWanted: (key) => steps.has(key) && steps.get(key)?.desired.policy.role !== 'patch',
  });
  for (const step of steps.values())
    if (step.change?.action === 'replace')
      step.change.effects = [effectOnPods(step, cascade.dependents), ...(step.change.effects ?? [])];
  const deletions = pruneSteps.pruneSteps.filter(({ method }) => method === 'delete');
  const isLater = laterDeletions(deletions);

  await dryRunDeletions(session, [...deletions, ...replacements], {
    changing: [
      ...[...steps.values()].filter(writes).map(({ desired }) => desired.manifest),
      ...deletions.map(({ live }) => live),
    ],
    hasPrelude: (key) => staleCharts.length > 0 || isLater(key),
  });
  const blockers = findBlockers(cluster, steps, pruneSteps.pruneSteps);
  const unreachable = stale
    .filter(({ identity }) => cluster.liveState.unreachable.has(keyOf(identity)))
    .map(({ identity }) => `${displayName(identity)}: its API group does not answer`);
  const returns =
    desiredState.restores === undefined
      ? undefined
      : await planReturns(session, store.inventory, stale, pruneSteps.pruneSteps);
  const unrestored = returns ? [...(desiredState.unrestored ?? []), ...unreachable, ...returns.unrestored] : [];

  const changes = [...steps.values()].flatMap(({ change }) => change ?? []);
  const departures = [...pruneSteps.pruneSteps.map(({ change }) => change), ...pruneSteps.presumed];
  const outputChanges = desiredState.restores === 'nothing' ? [] : planOutputs(outputs, store);
  const plan: Plan = {
    stack: session.stack,
    namespace: session.namespace,
    digest: planDigest(session, steps.values(), cluster.liveState.unread, departures, outputChanges),
    changes: [
      ...changes,
      ...charts.flatMap((chart) => chart.changes),
      ...(options.hooks === false ? [] : deleteHookChanges(session, store, staleCharts)),
      ...departures,
    ],
    unchanged: [...steps.values()].filter((step) => !step.change && !isHook(step)).length,
    losses: [...[...steps.values()].flatMap((step) => ('losses' in step ? step.losses : [])), ...cascade.losses],
    outputs: outputChanges.map(({ change }) => change),
    warnings: [...steps.values()].flatMap(({ desired }) => cluster.warningsAbout(desired)),
    unchecked: [...steps.values()].flatMap((step) => {
      const reason = uncheckedReason(step);
      return reason ? { ...referenceTo(step.desired.manifest), reason } : [];
    }),
    ...(pending[0] && { incomplete: pending[0].reason }),
  };
  return {
    ...pruneSteps,
    store,
    steps,
    order,
    blockers,
    transfers,
    denied: new Set(cluster.denialCauses.keys()),
    pending,
    outputs,
    charts,
    staleCharts,
    returnedCharts,
    returnedReleases: returns?.releases ?? [],
    deletions: cascade.context,
    unrestored,
    plan,
  };
}

/** The program's objects, and the stack's own namespace if nothing else would create it. */
async function wantedObjects(session: Session, { objects }: Declaration): Promise<ScopedObject[]> {
  const [stateNamespace, scoped] = await Promise.all([readStateNamespace(session), scopeObjects(session, objects, [])]);
  if (typeof stateNamespace !== 'string' && stateNamespace.metadata.deletionTimestamp)
    throw beingDeleted(stateNamespace);
  if (stateNamespace !== 'absent' || scoped.some(({ key }) => key === stateNamespaceKey(session)))
    return distinct(scoped);
  const manifest = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: session.namespace } };
  return distinct([
    ...(await scopeObjects(session, [{ manifest, origin: () => ({ file: '--namespace' }) }], [])),
    ...scoped,
  ]);
}

async function planSteps(planner: Planner, objects: readonly ScopedObject[]): Promise<Map<IdentityKey, Step>> {
  const steps = new Map<IdentityKey, Step>();
  const refusals = new Map<ScopedObject, KubelatheError>();
  const results = await Promise.allSettled(objects.map((scoped) => planner.stepOf(scoped)));
  for (const [index, scoped] of objects.entries()) {
    const result = results[index];
    if (result?.status === 'fulfilled') steps.set(scoped.key, result.value);
    else if (isKubelatheError(result?.reason) && REFUSALS.has(result.reason.code)) refusals.set(scoped, result.reason);
    else throw result?.reason;
  }
  // An object that refers to a refused one fails with the very same error.
  const [first, ...more] = new Set(refusals.values());
  if (first) {
    const { code, message, location, details, hint, cause } = combineErrors([first, ...more]);
    const reasons = [...refusals].map(
      ([{ key }, error]) => [key, [error.message, ...error.details].join(': ')] as const,
    );
    throw new Refusal(code, message, reasons, { location, details, hint, cause });
  }
  return steps;
}

/** Also says in each such removal's change why it comes first. */
function findBlockers(
  cluster: ClusterState,
  steps: ReadonlyMap<IdentityKey, Step>,
  pruneSteps: readonly PruneStep[],
): Map<IdentityKey, PruneStep[]> {
  const deletions = new Map(
    pruneSteps.filter(({ method }) => method === 'delete').map((pruneStep) => [pruneStep.key, pruneStep]),
  );
  const blockers = new Map<IdentityKey, PruneStep[]>();
  for (const [key, { desired, change }] of steps) {
    const denials = (cluster.denialCauses.get(key) ?? []).map((cause) => [cause, 'it out of the way'] as const);
    for (const [holder, claim] of change ? [...cluster.blockersOf(desired), ...denials] : []) {
      const pruneStep = deletions.get(holder);
      if (!pruneStep) continue;
      pruneStep.change.note = `first, since ${displayName(desired.identity)} needs ${claim}`;
      blockers.set(key, [...(blockers.get(key) ?? []), pruneStep]);
    }
  }
  return blockers;
}
