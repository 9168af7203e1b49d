import { ApiError, hasStatus } from '../client/api-error.js';
import type { Declared } from '../program/collection.js';
import { applyMember, rejection } from './apply.js';
import { obtainConsent } from './consent.js';
import { exclusively, type RunOptions, type TakeLock } from './exclusive.js';
import { walk } from './graph.js';
import { type LiveObject, referenceTo } from './live.js';
import { isDefinition } from './members.js';
import { homeKey } from './plan/home.js';
import { makeSchedule, type PlanOptions, type Schedule } from './plan/plan.js';
import { entryFor, type Step } from './plan/step.js';
import { removeAll } from './remove.js';
import type { Plan } from './results.js';
import { Run } from './run.js';
import { Session, type StackOptions } from './session.js';
import type { Inventory } from './state/inventory.js';
import { awaitReady } from './wait/wait.js';

export interface UpOptions extends StackOptions, PlanOptions, RunOptions {
  /** With `false`, wait only for what other objects need. */
  wait?: boolean | undefined;
}

/** What `up` would do. This writes nothing. */
export async function plan(objects: readonly Declared[], options: StackOptions & PlanOptions): Promise<Plan> {
  return (await makeSchedule(new Session(options), objects, options)).plan;
}

/** Makes the cluster hold the objects, waits until they work, then deletes the members that are no longer wanted. */
export function up(objects: readonly Declared[], options: UpOptions): Promise<Plan> {
  const session = new Session(options);
  return exclusively(session, options, async (takeLock) => {
    const schedule = await makeSchedule(session, objects, options);
    session.emit({ type: 'planned', plan: schedule.plan });
    const rollout = new Rollout(new Run(session, options.timeout), schedule, options);
    const writes = rollout.needsWrites() && (await obtainConsent(schedule.plan, options));
    return (await rollout.perform(writes ? takeLock : undefined)) ? schedule.plan : undefined;
  });
}

class Rollout {
  readonly #run: Run;
  readonly #schedule: Schedule;
  readonly #options: UpOptions;
  /** The state as it should be stored now. A member is in it before its first write. */
  readonly #inventory: Inventory;
  readonly #applied = new Map<string, LiveObject>();
  readonly #readiness = new Map<string, Promise<boolean>>();

  constructor(run: Run, schedule: Schedule, options: UpOptions) {
    this.#run = run;
    this.#schedule = schedule;
    this.#options = options;
    const { store, steps, forgotten } = schedule;
    const entries = new Map(store.inventory.entries);
    for (const key of forgotten) entries.delete(key);
    for (const [key, { member, live, write, settled }] of steps) {
      if (live && !write) this.#applied.set(key, live);
      if (live && !write && !settled) entries.set(key, entryFor(member, live, store.key));
      else if (!entries.has(key))
        entries.set(key, { identity: member.identity, apiVersion: member.manifest.apiVersion });
    }
    this.#inventory = { ...store.inventory, entries };
  }

  needsWrites(): boolean {
    const { store, steps, removals } = this.#schedule;
    return removals.length > 0 || [...steps.values()].some(({ write }) => write) || !store.holds(this.#inventory);
  }

  /** Without `takeLock` this only waits. Returns false if another run came between the plan and the lock. */
  async perform(takeLock: TakeLock | undefined): Promise<boolean> {
    const run = this.#run;
    const { store, steps, removals } = this.#schedule;
    const begun = await run.attempt(async () => !takeLock || this.#begin(takeLock));
    if (begun) {
      if (takeLock) await this.#applyAll();
      else for (const [key, { live }] of steps) if (live) this.#applied.set(key, live);
      if (this.#options.wait !== false) await Promise.all([...this.#applied.keys()].map((key) => this.#ready(key)));
      if (takeLock) await removeAll(run, removals, this.#inventory);
      if (run.holdsLock) await store.save(this.#inventory).catch((error: unknown) => run.fail(error));
    }
    await run.end();
    return begun;
  }

  async #begin(takeLock: TakeLock): Promise<boolean> {
    const { store, steps } = this.#schedule;
    // The state cannot be stored before its namespace exists. That namespace's label is its own record of intent.
    const home = steps.get(homeKey(this.#run.session));
    if (home && !home.live && !(await this.#apply(home))) return false;
    if (!(await takeLock(this.#run, store))) return false;
    await store.save(this.#inventory);
    return true;
  }

  #applyAll(): Promise<void> {
    const { order, steps } = this.#schedule;
    const waits = this.#options.wait !== false;
    return walk(order, (key, edges) =>
      this.#run.attempt(async () => {
        const needed = edges.filter(({ ready }) => ready === 'always' || (ready && waits));
        if ((await Promise.all(needed.map(({ to }) => this.#ready(to)))).includes(false)) return false;
        const step = steps.get(key);
        if (step && !this.#applied.has(key) && !(await this.#apply(step))) return false;
        if (step && waits) void this.#ready(key);
        return true;
      }),
    );
  }

  async #apply(step: Step): Promise<boolean> {
    const { session } = this.#run;
    const { member, live, change } = step;
    const forceConflicts = this.#options.forceConflicts ?? false;
    const earlier = (this.#schedule.order.get(member.key) ?? []).flatMap(
      ({ to }) => this.#schedule.steps.get(to) ?? [],
    );
    const definitionIsNew = earlier.some((each) => each.write && isDefinition(each.member.manifest));
    const applied = await this.#run
      .write((signal) => applyMember(session, member, live, { forceConflicts, definitionIsNew, signal }))
      .catch((error: unknown) => {
        session.report('failed', referenceTo(member.manifest));
        throw error instanceof ApiError && !hasStatus(error, 401) ? rejection(member, live, error) : error;
      });
    if (!applied) return false;
    this.#applied.set(member.key, applied);
    this.#inventory.entries.set(member.key, entryFor(member, applied, this.#schedule.store.key));
    if (change) session.report(live ? 'updated' : 'created', referenceTo(applied));
    return true;
  }

  #ready(key: string): Promise<boolean> {
    const [step, applied] = [this.#schedule.steps.get(key), this.#applied.get(key)];
    const readiness =
      this.#readiness.get(key) ??
      this.#run.attempt(
        async () => step !== undefined && applied !== undefined && awaitReady(this.#run, step.member, applied),
      );
    this.#readiness.set(key, readiness);
    return readiness;
  }
}
