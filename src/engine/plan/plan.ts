import { isKubelatheError, type KubelatheError } from '../../objects/errors.js';
import { identityOf, keyOf } from '../../objects/identity.js';
import { isFields } from '../../objects/object.js';
import type { Declared } from '../../program/collection.js';
import type { Graph } from '../graph.js';
import type { LiveObject } from '../live.js';
import { isDefinition, type Member, prepareMembers } from '../members.js';
import { observe } from '../observe.js';
import { creationOrder } from '../order.js';
import { mayUpdate, notOurs } from '../ownership.js';
import type { Plan } from '../results.js';
import type { Session } from '../session.js';
import { Store } from '../state/store.js';
import { homeKey, readHome } from './home.js';
import { planRemovals, type Removals } from './removals.js';
import { beingDeleted, entryFor, planCreate, planUpdate, type Step, type StepContext } from './step.js';
import { combineErrors, summarize } from './summary.js';

export interface PlanOptions {
  /** Take fields that another manager holds. Hand edits are undone without this. */
  forceConflicts?: boolean | undefined;
  /** In a large first deploy, dry-run only one new object of each shape. */
  sampleCreations?: boolean | undefined;
}

/** A plan, with all that is needed to carry it out. */
export interface Schedule extends Removals {
  store: Store;
  steps: Map<string, Step>;
  order: Graph;
  plan: Plan;
}

/** Up to this many creations are always dry-run one by one. */
const ALWAYS_REHEARSED = 200;

/** Works out what `up` would do. It writes nothing, and throws whatever would stop `up` before its first change. */
export async function makeSchedule(
  session: Session,
  objects: readonly Declared[],
  options: PlanOptions,
): Promise<Schedule> {
  const [store, members] = await Promise.all([Store.open(session), wantedMembers(session, objects)]);
  const { entries } = store.inventory;
  const wanted = new Set(members.map(({ key }) => key));
  const departing = [...entries]
    .filter(([key]) => !wanted.has(key) && key !== homeKey(session))
    .map(([, entry]) => entry);
  const observation = await observe(session, [
    ...members.map(({ key, identity, manifest }) => ({
      identity,
      apiVersion: manifest.apiVersion,
      recorded: entries.has(key),
    })),
    ...departing.map((entry) => ({ ...entry, recorded: true })),
  ]);

  const foreign = members
    .flatMap(({ key }) => observation.objects.get(key) ?? [])
    .filter((live) => !mayUpdate(session, live, entries.get(keyOf(identityOf(live)))));
  if (foreign.length > 0) throw notOurs(session, foreign);

  const order = creationOrder(members);
  const [steps, removals] = await Promise.all([
    planSteps(session, store, members, observation.objects, order, options),
    planRemovals(session, departing, wanted, observation),
  ]);
  const changes = steps.flatMap(({ change }) => change ?? []);
  const plan = summarize(
    session,
    [...changes, ...removals.removals.map(({ change }) => change)],
    steps.length - changes.length,
    removals.losses,
  );
  return { ...removals, store, order, plan, steps: new Map(steps.map((step) => [step.member.key, step])) };
}

/** The program's objects, and the stack's own namespace if nothing else would create it. */
async function wantedMembers(session: Session, objects: readonly Declared[]): Promise<Member[]> {
  const [home, members] = await Promise.all([readHome(session), prepareMembers(session, objects)]);
  if (typeof home !== 'string' && home.metadata.deletionTimestamp) throw beingDeleted(home);
  if (home !== 'absent' || members.some(({ key }) => key === homeKey(session))) return members;
  const manifest = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: session.namespace } };
  return [...(await prepareMembers(session, [{ manifest, origin: () => ({ file: '--namespace' }) }])), ...members];
}

async function planSteps(
  session: Session,
  store: Store,
  members: readonly Member[],
  existing: ReadonlyMap<string, LiveObject>,
  order: Graph,
  options: PlanOptions,
): Promise<Step[]> {
  const { entries } = store.inventory;
  const unsettled = new Map(
    members
      .filter((member) => !isSettled(member, existing.get(member.key), store))
      .map((member) => [member.key, member]),
  );
  const creations = members.filter(({ key }) => !existing.has(key));
  const rehearsed = new Set(
    options.sampleCreations && creations.length > ALWAYS_REHEARSED ? oneOfEachShape(creations) : creations,
  );
  const context: StepContext = {
    session,
    key: store.key,
    forceConflicts: options.forceConflicts ?? false,
    rehearses: (member) => rehearsed.has(member),
    awaited(member) {
      const direct = (order.get(member.key) ?? []).flatMap(({ to }) => unsettled.get(to) ?? []);
      const indirect = (order.get(member.key) ?? []).some(
        ({ to }) => to.startsWith('#') && order.get(to)?.some((edge) => unsettled.has(edge.to)),
      );
      return {
        namespace: direct.some(({ key, identity }) => identity.kind === 'Namespace' && !existing.has(key)),
        definition: direct.some(({ manifest }) => isDefinition(manifest)),
        other: direct.length > 0 || indirect,
      };
    },
  };

  const refusals: KubelatheError[] = [];
  const steps = await Promise.all(
    members.map(async (member): Promise<Step> => {
      const live = existing.get(member.key);
      try {
        if (unsettled.has(member.key))
          return await session.limit(() =>
            live ? planUpdate(context, member, live) : planCreate(context, member, entries.get(member.key)),
          );
      } catch (error) {
        if (!isKubelatheError(error) || (error.code !== 'rejected' && error.code !== 'field-conflict')) throw error;
        refusals[members.indexOf(member)] = error;
      }
      return { member, live, write: false, settled: true };
    }),
  );
  const [first, ...more] = refusals.filter(Boolean);
  if (first) throw combineErrors([first, ...more]);
  return steps;
}

/** If neither the program nor our live fields have changed since the last apply, the server need not be asked. */
function isSettled(member: Member, live: LiveObject | undefined, { inventory, key }: Store): boolean {
  const recorded = inventory.entries.get(member.key);
  if (!live || live.metadata.deletionTimestamp || recorded?.uid !== live.metadata.uid) return false;
  const current = entryFor(member, live, key);
  return current.wanted === recorded.wanted && current.live === recorded.live;
}

function oneOfEachShape(members: readonly Member[]): Member[] {
  return [
    ...new Map(
      members.map((member) => [
        `${member.identity.namespace}/${member.manifest.kind}/${shapeOf(member.manifest)}`,
        member,
      ]),
    ).values(),
  ];
}

/** The fields of a value and their types, without their contents. */
function shapeOf(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(shapeOf).join()}]`;
  return isFields(value)
    ? `{${Object.entries(value)
        .map(([name, field]) => `${name}:${shapeOf(field)}`)
        .join()}}`
    : typeof value;
}
