import { isKubelatheError, type KubelatheError } from '../../base/errors.js';
import { displayName, type IdentityKey, keyOf, keyOfObject } from '../../objects/identity.js';
import type { Fields } from '../../objects/object.js';
import { distinct } from '../../program/collection.js';
import { type Declaration, requireObjects } from '../../program/program.js';
import type { Unknown } from '../../program/resolve/answers.js';
import type { Resolved } from '../../program/resolve/resolve.js';
import { placeObjects } from '../desired/scope.js';
import type { Graph } from '../graph/graph.js';
import { creationOrder } from '../graph/order.js';
import { type ChartPlan, deleteHookChanges, dormantHooks, isHook, planCharts } from '../hooks/plan.js';
import type { Entry } from '../inventory/inventory.js';
import { homeKey, readHome } from '../inventory/namespace.js';
import type { Store } from '../inventory/store.js';
import type { Placed } from '../model/desired.js';
import { combineErrors, Refusal } from '../model/errors.js';
import { referenceTo } from '../model/live.js';
import type { Plan } from '../model/results.js';
import type { Session } from '../session/session.js';
import { Scene } from './cluster-state.js';
import { beingDeleted } from './decide.js';
import { planDigest } from './digest.js';
import { dryRunDeletions, laterDeletions } from './dry-run-deletions.js';
import { planReturns, type Returns } from './give-back.js';
import { type DeletionContext, judgeRemovals } from './judge-deletions.js';
import { planTransfers, type Transfer } from './node-ports.js';
import { planOutputs } from './output-changes.js';
import { Planner } from './planner.js';
import { planRemovals, type Removal, type Removals } from './prune.js';
import { effectOnPods } from './replace.js';
import { type Goal, type ScheduleOptions, type Step, writes } from './types.js';

/** A plan, with all that is needed to carry it out. */
export interface Schedule extends Removals {
  store: Store;
  steps: Map<IdentityKey, Step>;
  order: Graph;
  /** The removals that must come before a step, by the step's key. */
  blockers: Map<IdentityKey, Removal[]>;
  /** What other members must give up first, by the step's key. */
  transfers: Map<IdentityKey, Transfer[]>;
  /** Why there may be further objects. */
  pending: Unknown[];
  outputs: Resolved<Fields>;
  charts: ChartPlan[];
  /** The charts that the stack has, and no longer wants. */
  departingCharts: string[];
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
export async function makeSchedule(
  session: Session,
  goal: Goal,
  opening: Store | Promise<Store>,
  options: ScheduleOptions,
): Promise<Schedule> {
  const { declaration } = goal;
  const [store, objects] = await Promise.all([opening, wantedObjects(session, declaration)]);
  const { entries } = store.inventory;
  const scene = new Scene(session, store, options, options.sampleCreations ?? false);
  await scene.add(objects, entries.values());
  const planner = new Planner(session, scene, options.secrets);
  const pending = await planner.expand(declaration.later);
  const isBlind =
    options.secrets !== 'require' && declaration.later.length > 0 && session.secretReader.bySource.size === 0;
  if (isBlind && [...entries].some(([key, { conditional }]) => conditional && !scene.placed.has(key)))
    pending.push({ reason: 'secrets are not read, and some objects depend on their values' });
  if (goal.restores === undefined && pending.length === 0)
    requireObjects({
      objects: [...scene.placed.values()].filter(
        ({ key }) => key !== homeKey(session) || declaration.objects.length > 0,
      ),
      later: [],
    });
  const steps = await planSteps(planner, [...scene.placed.values()]);
  const outputs = await planner.resolveOutputs(declaration.outputs, declaration.host);
  const transfers = planTransfers(session, steps);
  const order = creationOrder(
    [...steps.values()].map(({ member: { key, identity, manifest, after } }) => ({
      key,
      identity,
      manifest,
      after: [...after, ...(scene.denialCauses.get(key) ?? [])],
      follows: transfers.get(key)?.map(({ holder }) => keyOfObject(holder)),
    })),
  );
  for (const [key, step] of steps) if (scene.denialCauses.has(key)) step.wasDenied = true;

  const dormant = dormantHooks(store, steps, scene.observation);
  const charts = planCharts(session, store, steps, dormant, order, {
    rollback: goal.restores !== undefined,
    hooks: options.hooks !== false,
  });
  const stays = (key: IdentityKey, entry: Entry): boolean =>
    pending.length > 0 ||
    steps.has(key) ||
    (!goal.releases?.(entry) && (dormant.has(key) || key === homeKey(session) || goal.keeps?.(entry) === true));
  const departing = [...entries].filter(([key, entry]) => !stays(key, entry)).map(([, entry]) => entry);
  const unwanted = Object.keys(pending.length > 0 ? {} : store.inventory.charts).filter(
    (id) => !charts.some((chart) => chart.id === id),
  );
  const returnedCharts = unwanted.filter((id) =>
    departing.some((entry) => entry.chart === id && entry.adoptedIn && goal.releases?.(entry)),
  );
  const departingCharts = unwanted.filter(
    (id) =>
      !returnedCharts.includes(id) &&
      (goal.restores !== 'nothing' || store.inventory.charts[id]?.pending === 'install'),
  );
  const removals = planRemovals(session, departing, steps.keys(), scene.observation, goal.releases);
  const replaced = [...steps.values()].flatMap(({ method, live, keepsPods }) =>
    method === 'replace' && live && !keepsPods && !live.metadata.deletionTimestamp ? live : [],
  );
  const fallout = await judgeRemovals(session, store.vault, removals.removals, replaced, {
    entries,
    isWanted: (key) => steps.has(key) && steps.get(key)?.member.tuning.role !== 'patch',
  });
  for (const step of steps.values())
    if (step.change?.action === 'replace')
      step.change.effects = [effectOnPods(step, fallout.casualties), ...(step.change.effects ?? [])];
  const deletions = removals.removals.filter(({ method }) => method === 'delete');
  const isLater = laterDeletions(deletions);
  const replacements = [...steps.values()].flatMap(({ method, live, change }) =>
    method === 'replace' && live && change ? { live, change } : [],
  );
  await dryRunDeletions(session, [...deletions, ...replacements], {
    changing: [
      ...[...steps.values()].filter(writes).map(({ member }) => member.manifest),
      ...deletions.map(({ live }) => live),
    ],
    hasPrelude: (key) => departingCharts.length > 0 || isLater(key),
  });
  const blockers = findBlockers(scene, steps, removals.removals);
  const unreachable = departing
    .filter(({ identity }) => scene.observation.unreachable.has(keyOf(identity)))
    .map(({ identity }) => `${displayName(identity)}: its API group does not answer`);
  const returns =
    goal.restores === undefined ? undefined : await planReturns(session, store.inventory, departing, removals.removals);
  const unrestored = returns ? [...(goal.unrestored ?? []), ...unreachable, ...returns.unrestored] : [];

  const changes = [...steps.values()].flatMap(({ change }) => change ?? []);
  const departures = [...removals.removals.map(({ change }) => change), ...removals.presumed];
  const outputChanges = goal.restores === 'nothing' ? [] : planOutputs(outputs, store);
  const plan: Plan = {
    stack: session.stack,
    namespace: session.namespace,
    digest: planDigest(session, steps.values(), scene.observation.unread, departures, outputChanges),
    changes: [
      ...changes,
      ...charts.flatMap((chart) => chart.changes),
      ...(options.hooks === false ? [] : deleteHookChanges(session, store, departingCharts)),
      ...departures,
    ],
    unchanged: [...steps.values()].filter((step) => !step.change && !isHook(step)).length,
    losses: [...[...steps.values()].flatMap(({ losses }) => losses ?? []), ...fallout.losses],
    outputs: outputChanges.map(({ change }) => change),
    warnings: [...steps.values()].flatMap(({ member }) => scene.warningsAbout(member)),
    unchecked: [...steps.values()].flatMap(({ member, unchecked }) =>
      unchecked ? { ...referenceTo(member.manifest), reason: unchecked } : [],
    ),
    ...(pending[0] && { incomplete: pending[0].reason }),
  };
  return {
    ...removals,
    store,
    steps,
    order,
    blockers,
    transfers,
    pending,
    outputs,
    charts,
    departingCharts,
    returnedCharts,
    returnedReleases: returns?.releases ?? [],
    deletions: fallout.context,
    unrestored,
    plan,
  };
}

/** The program's objects, and the stack's own namespace if nothing else would create it. */
async function wantedObjects(session: Session, { objects }: Declaration): Promise<Placed[]> {
  const [home, placed] = await Promise.all([readHome(session), placeObjects(session, objects, [])]);
  if (typeof home !== 'string' && home.metadata.deletionTimestamp) throw beingDeleted(home);
  if (home !== 'absent' || placed.some(({ key }) => key === homeKey(session))) return distinct(placed);
  const manifest = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: session.namespace } };
  return distinct([
    ...(await placeObjects(session, [{ manifest, origin: () => ({ file: '--namespace' }) }], [])),
    ...placed,
  ]);
}

async function planSteps(planner: Planner, objects: readonly Placed[]): Promise<Map<IdentityKey, Step>> {
  const steps = new Map<IdentityKey, Step>();
  const refusals = new Map<Placed, KubelatheError>();
  const results = await Promise.allSettled(objects.map((placed) => planner.stepOf(placed)));
  for (const [index, placed] of objects.entries()) {
    const result = results[index];
    if (result?.status === 'fulfilled') steps.set(placed.key, result.value);
    else if (isKubelatheError(result?.reason) && REFUSALS.has(result.reason.code)) refusals.set(placed, result.reason);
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
  scene: Scene,
  steps: ReadonlyMap<IdentityKey, Step>,
  removals: readonly Removal[],
): Map<IdentityKey, Removal[]> {
  const deletions = new Map(
    removals.filter(({ method }) => method === 'delete').map((removal) => [removal.key, removal]),
  );
  const blockers = new Map<IdentityKey, Removal[]>();
  for (const [key, { member, change }] of steps) {
    const denials = (scene.denialCauses.get(key) ?? []).map((cause) => [cause, 'it out of the way'] as const);
    for (const [holder, claim] of change ? [...scene.blockersOf(member), ...denials] : []) {
      const removal = deletions.get(holder);
      if (!removal) continue;
      removal.change.note = `first, since ${displayName(member.identity)} needs ${claim}`;
      blockers.set(key, [...(blockers.get(key) ?? []), removal]);
    }
  }
  return blockers;
}
