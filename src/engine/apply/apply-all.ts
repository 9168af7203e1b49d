import { ApiError, hasStatus } from '../../client/api-error.js';
import { isDefinition } from '../../objects/crd.js';
import type { IdentityKey } from '../../objects/identity.js';
import { isObjectNode, walk } from '../graph/graph.js';
import { type ChartPlan, hookNode } from '../hooks/plan.js';
import { Hooks } from '../hooks/run.js';
import { hooksOf } from '../hooks/select.js';
import { entryFor, intentFor, withSuccess } from '../inventory/entry.js';
import type { Entry, Inventory } from '../inventory/inventory.js';
import { isPendingAdoption } from '../inventory/origins.js';
import { releaseOf } from '../kinds/helm.js';
import { isJob } from '../kinds/job.js';
import { namespaceKey } from '../kinds/namespace.js';
import type { Member } from '../model/desired.js';
import { type LiveObject, referenceTo } from '../model/live.js';
import type { Action, Phase } from '../model/results.js';
import type { Schedule } from '../plan/plan.js';
import { adopts, type Step, writes } from '../plan/types.js';
import { outlastDenial } from '../ssa/admission.js';
import { rejection } from '../ssa/apply.js';
import { retireRelease } from '../ssa/helm-release.js';
import { vacateNodePort } from '../ssa/node-port.js';
import { awaitReady } from '../wait/wait.js';
import { perform } from './apply-step.js';
import { removeAll } from './prune.js';
import type { Run } from './run.js';

const PHASES: Partial<Record<Action, Phase>> = {
  create: 'created',
  update: 'updated',
  replace: 'replaced',
  adopt: 'adopted',
};

/** Carries out steps in their order, waits for their objects, and keeps the inventory true to what has happened. */
export class Applier {
  readonly #run: Run;
  readonly #inventory: Inventory;
  readonly #forceConflicts: boolean;
  readonly #waits: boolean;
  /** The members that are in place. A Job that has had its run has no object to wait for. */
  readonly #inPlace = new Map<IdentityKey, { member: Member; object: LiveObject | undefined }>();
  /** What this run has written, as digests. A later plan must not make it write the same again. */
  readonly #written = new Map<IdentityKey, string | undefined>();
  readonly #readiness = new Map<IdentityKey, Promise<boolean>>();
  readonly #begun = new Map<string, Promise<unknown>>();

  constructor(
    run: Run,
    inventory: Inventory,
    { forceConflicts = false, wait = true }: { forceConflicts?: boolean | undefined; wait?: boolean | undefined },
  ) {
    this.#run = run;
    this.#inventory = inventory;
    this.#forceConflicts = forceConflicts;
    this.#waits = wait;
  }

  /**
   * Puts a schedule's intent into the inventory, which must be stored before any of it is carried out. `revision` is the
   * number of the revision that the run makes, if it makes one.
   */
  intend({ store, steps, forgotten, charts }: Schedule, revision: number | undefined): void {
    const { entries } = this.#inventory;
    for (const { id, record, steps: hooks } of charts) {
      this.#inventory.charts[id] = record;
      if (record.pending === 'rollback' || (hooks.length === 0 && !record.pending)) continue;
      const kept = hooks
        .map(({ member }) => member)
        .filter(({ tuning }) => tuning.hook?.phases.some((phase) => /-(?:delete|rollback)$/.test(phase)));
      store.vault.hooks[id] = kept.map(({ manifest, tuning, secretPaths }) => ({
        manifest,
        hook: tuning.hook,
        ...(secretPaths.length > 0 && { secret: secretPaths }),
      }));
    }
    for (const key of forgotten) entries.delete(key);
    for (const [key, step] of steps) {
      if (this.#hasWritten(step)) continue;
      const intent = this.#intentOf(step, entries.get(key), store.vault.key);
      entries.set(key, { ...intent, ...this.#originOf(step, intent, revision) });
      if (writes(step)) this.#inPlace.delete(key);
      else this.#inPlace.set(key, { member: step.member, object: step.method === 'keep' ? step.live : undefined });
    }
  }

  isInPlace(key: IdentityKey): boolean {
    return this.#inPlace.has(key);
  }

  /** What comes after a deferred step is left for a later schedule too. */
  applyAll(schedule: Schedule): Promise<void> {
    const hookNodes = new Map(
      schedule.charts.flatMap((chart) =>
        (['pre', 'post'] as const).map((moment) => [hookNode(moment, chart.id), { moment, chart }] as const),
      ),
    );
    return walk(schedule.order, (key, edges) =>
      this.#run.attempt(async () => {
        const needed = edges
          .filter(({ ready }) => ready === 'always' || (ready && this.#waits))
          .map(({ to }) => to)
          .filter(isObjectNode);
        if (needed.length > 0 && (await Promise.all(needed.map((to) => this.ready(to)))).includes(false)) return false;
        if (!isObjectNode(key)) {
          const hooks = hookNodes.get(key);
          return !hooks || this.#runHooks(schedule, hooks.chart, hooks.moment);
        }
        const step = schedule.steps.get(key);
        if (step && !this.#inPlace.has(key)) {
          if (step.method === 'defer' || !(await this.#run.activity.during(() => this.apply(schedule, step))))
            return false;
        }
        if (step && this.#waits) void this.#follow(key);
        return true;
      }),
    );
  }

  async apply(schedule: Schedule, step: Step): Promise<boolean> {
    const run = this.#run;
    const { session } = run;
    const { member, change } = step;
    const { key } = member;
    const { vault } = schedule.store;
    for (const removal of schedule.blockers.get(key) ?? []) {
      await this.#once(removal.key, () => removeAll(run, [removal], this.#inventory, vault));
    }
    for (const { holder, nodePort } of schedule.transfers.get(key) ?? [])
      if (nodePort) await run.write((signal) => vacateNodePort(session, holder, nodePort, signal));
    // First, so that no crash leaves an object that both the stack and `helm uninstall` would delete.
    const release = step.method === 'adopt' && step.live && releaseOf(step.live);
    const revision = this.#inventory.revisions.at(-1)?.number;
    if (release) await this.#once(release, () => retireRelease(session, release, revision));
    const definitionIsNew = (schedule.order.get(key) ?? []).some(
      ({ to }) =>
        isObjectNode(to) &&
        this.#written.has(to) &&
        isDefinition(this.#inPlace.get(to)?.member.manifest ?? member.manifest),
    );
    const namespaceIsNew =
      this.#inventory.entries.get(namespaceKey(member.identity.namespace))?.createdIn !== undefined;
    const write = (): Promise<LiveObject | undefined> =>
      perform(run, vault, step, {
        forceConflicts: this.#forceConflicts,
        definitionIsNew,
        namespaceIsNew,
      });
    const applied = await (step.wasDenied ? outlastDenial(write, run.stopping) : write()).catch((error: unknown) => {
      session.report('failed', referenceTo(member.manifest));
      throw error instanceof ApiError && !hasStatus(error, 401) ? rejection(session, member, error) : error;
    });
    if (!applied) return false;
    this.#inPlace.set(key, { member, object: applied });
    this.#written.set(key, member.wanted);
    this.#readiness.delete(key);
    this.#inventory.entries.set(key, entryFor(session, vault.key, member, applied, this.#inventory.entries.get(key)));
    const phase = change && PHASES[change.action];
    if (phase) session.report(phase, referenceTo(applied));
    return true;
  }

  /** Resolves to true once a member's dependants may go ahead, and to false if it is not in place or the run stops first. */
  async ready(key: IdentityKey): Promise<boolean> {
    const readiness = this.#follow(key);
    return (await this.#run.firstStatus.outlastsBudget(key)) ? !this.#run.stopping.aborted : readiness;
  }

  #follow(key: IdentityKey): Promise<boolean> {
    const placed = this.#inPlace.get(key);
    if (!placed?.object) return Promise.resolve(placed !== undefined);
    const { member, object } = placed;
    const readiness = this.#readiness.get(key) ?? this.#run.attempt(() => this.#await(member, object));
    this.#readiness.set(key, readiness);
    return readiness;
  }

  /** Resolves once every member is ready, or the run has stopped and every wait has ended. */
  async settle(): Promise<void> {
    await Promise.all(
      this.#waits ? [...this.#inPlace.keys()].map((key) => this.#follow(key)) : this.#readiness.values(),
    );
  }

  #once<T>(name: string, work: () => Promise<T>): Promise<T> {
    const begun = (this.#begun.get(name) as Promise<T> | undefined) ?? work();
    this.#begun.set(name, begun);
    return begun;
  }

  async #runHooks(
    { store }: Schedule,
    { id, record, steps, hooks }: ChartPlan,
    moment: 'pre' | 'post',
  ): Promise<boolean> {
    if (steps.some(({ method }) => method === 'defer')) return false;
    const runner = new Hooks(this.#run, store, this.#inventory);
    return this.#once(hookNode(moment, id), async () => {
      if (moment === 'pre') for (const step of steps) await runner.claim(step);
      if (record.pending && !(await runner.run(hooksOf(hooks, `${moment}-${record.pending}`)))) return false;
      if (moment === 'post') this.#inventory.charts[id] = { outline: record.outline };
      return true;
    });
  }

  async #await(member: Member, object: LiveObject): Promise<boolean> {
    const { entries } = this.#inventory;
    const amend = (change: (entry: Entry) => Entry): void => {
      const entry = entries.get(member.key);
      if (entry && isJob(object)) entries.set(member.key, change(entry));
    };
    const last = await awaitReady(this.#run, member, object, this.#written.has(member.key)).catch((error: unknown) => {
      amend((entry) => ({ ...entry, wanted: undefined }));
      throw error;
    });
    amend((entry) => withSuccess(entry, last));
    return last !== undefined;
  }

  #hasWritten({ member }: Step): boolean {
    return member.wanted !== undefined && this.#written.get(member.key) === member.wanted;
  }

  #originOf(step: Step, intent: Entry, revision: number | undefined): Partial<Entry> {
    const { member, live, entry } = step;
    if (adopts(this.#run.session, step)) {
      const adoptedIn = isPendingAdoption(this.#inventory, intent) ? intent.adoptedIn : revision;
      return { adoptedIn, createdIn: undefined, chart: member.tuning.chart };
    }
    const isNew = member.tuning.role === 'patch' ? entry?.role !== 'patch' : !live;
    return isNew && writes(step) && !intent.adoptedIn ? { createdIn: intent.createdIn ?? revision } : {};
  }

  #intentOf({ member, live, method, settled }: Step, previous: Entry | undefined, key: Buffer | undefined): Entry {
    if (live && method === 'keep' && (!settled || isJob(live) || member.shape !== previous?.shape))
      return entryFor(this.#run.session, key, member, live, previous);
    const intent = withSuccess(intentFor(member, previous), live);
    return method === 'rest' ? { ...intent, wanted: member.wanted, shape: member.shape } : intent;
  }
}
