/**
 * One run that makes a stack what a goal says. Where a value is only known once something has been written, it takes
 * several rounds under the one lock: write what can be written, wait for a value, and plan again.
 */

import { KubelatheError } from '../objects/errors.js';
import { displayName, type IdentityKey } from '../objects/identity.js';
import type { Unknown } from '../program/resolve.js';
import { Applier } from './applier.js';
import { keyOfLoss, obtainConsent } from './consent.js';
import type { RunOptions, TakeLock } from './exclusive.js';
import { Hooks } from './hooks.js';
import { keyOfReference } from './live.js';
import { holdsOutputs, splitOutputs } from './outputs.js';
import { isHook } from './plan/charts.js';
import { homeKey } from './plan/home.js';
import { type Goal, makeSchedule, type Schedule, type ScheduleOptions } from './plan/plan.js';
import { deletedBy, judgeFallout } from './plan/removals.js';
import { writes } from './plan/step.js';
import type { Change, Loss, Plan } from './results.js';
import { Run } from './run.js';
import type { Session } from './session.js';
import { copyInventory, type Inventory } from './state/inventory.js';
import { withNewRevision, withOutcome } from './state/revisions.js';
import { saveSnapshot, snapshotOf } from './state/snapshots.js';
import { awaitAnyValue, distinctUnknowns } from './wait/values.js';

export interface RolloutOptions extends RunOptions {
  /** With `false`, wait only for what other objects need. */
  wait?: boolean | undefined;
  /** The digest of a reviewed plan. Any other plan is refused. */
  expect?: string | undefined;
}

/** After this long, what a deletion takes along is looked at again. */
const FALLOUT_LIFETIME = 5000;

export class Rollout {
  /** The changes that were begun, by the keys of their objects. */
  readonly begun = new Map<IdentityKey, Change>();
  /** The number of the revision that this run has recorded, if it has. */
  revision: number | undefined;
  readonly #session: Session;
  readonly #goal: Goal;
  readonly #options: RolloutOptions & ScheduleOptions;
  readonly #first: Plan;
  readonly #accepted: Loss[];
  #schedule: Schedule;
  #plannedAt = Date.now();
  /** The state as it should be stored now. */
  readonly #inventory: Inventory;

  constructor(session: Session, goal: Goal, schedule: Schedule, options: RolloutOptions & ScheduleOptions) {
    this.#session = session;
    this.#goal = goal;
    this.#options = options;
    this.#schedule = schedule;
    this.#first = schedule.plan;
    this.#accepted = [...schedule.plan.losses];
    this.#inventory = copyInventory(schedule.store.inventory);
    this.#inventory.memo = goal.declaration.memo ?? this.#inventory.memo;
  }

  /** Returns what was done, or `undefined` if another run came between the plan and the lock. */
  async perform(takeLock: TakeLock): Promise<Plan | undefined> {
    const { store, steps, removals } = this.#schedule;
    const run = new Run(this.#session, this.#options.timeout);
    const applier = new Applier(run, this.#inventory, this.#options);
    const begun = await run.attempt(async () => {
      const revises = this.#revises();
      applier.intend(this.#schedule);
      const hasHooks =
        this.#schedule.departingCharts.length > 0 || this.#schedule.charts.some(({ record }) => record.pending);
      const needsWrites =
        revises || hasHooks || removals.length > 0 || [...steps.values()].some(writes) || !store.holds(this.#inventory);
      return (
        !needsWrites ||
        !(await obtainConsent(this.#first, this.#options)) ||
        this.#begin(run, applier, takeLock, revises)
      );
    });
    if (begun && run.holdsLock) await this.#carryOut(run, applier);
    else if (begun) await applier.settle();
    await run.end();
    return begun ? this.#outcome() : undefined;
  }

  /** Undoing drift makes no revision, for the stack is then as the last one says. */
  #revises(): boolean {
    const { store, steps, removals, forgotten, outputs } = this.#schedule;
    if (this.#goal.restores === 'nothing') return false;
    return (
      store.inventory.revisions.at(-1)?.status !== 'succeeded' ||
      removals.length + forgotten.length + this.#awaited().length > 0 ||
      [...steps.values()].some(({ member, entry }) => member.wanted !== entry?.wanted) ||
      !holdsOutputs(store, splitOutputs(outputs, store))
    );
  }

  async #begin(run: Run, applier: Applier, takeLock: TakeLock, revises: boolean): Promise<boolean> {
    const { store, steps } = this.#schedule;
    const { restores } = this.#goal;
    // The state cannot be stored before its namespace exists. That namespace's label is its own record of intent.
    const home = steps.get(homeKey(this.#session));
    if (home?.method === 'defer' && !home.live) {
      throw new KubelatheError(
        'unresolved',
        'the namespace that holds the state cannot wait for a value of the stack',
        { location: home.member.origin() },
      );
    }
    if (home && !home.live && !(await applier.apply(this.#schedule, home))) return false;
    if (!(await takeLock(run, store))) return false;
    if (revises)
      this.#inventory.revisions = withNewRevision(
        this.#inventory.revisions,
        restores === 'nothing' ? undefined : restores,
      );
    await store.save(this.#inventory);
    if (revises) this.revision = this.#inventory.revisions.at(-1)?.number;
    return true;
  }

  async #carryOut(run: Run, applier: Applier): Promise<void> {
    const { store } = this.#schedule;
    await run.attempt(() => this.#rounds(run, applier));
    await applier.settle();
    await run.attempt(() => this.#prune(run));
    const succeeded = !run.stopping.aborted;
    if (succeeded && this.revision !== undefined) {
      const { open, secret } = splitOutputs(this.#schedule.outputs, store);
      [this.#inventory.outputs, store.vault.outputs] = [open, secret];
    }
    if (this.revision !== undefined)
      this.#inventory.revisions = withOutcome(this.#inventory.revisions, succeeded ? 'succeeded' : 'failed');
    if (run.holdsLock) await store.save(this.#inventory).catch((error: unknown) => run.fail(error));
  }

  async #rounds(run: Run, applier: Applier): Promise<boolean> {
    const met = new Set<string>();
    for (;;) {
      const schedule = this.#schedule;
      const awaited = this.#awaited();
      // Under `--no-wait` an output gets one more look after the last write, and is not waited for.
      const looksAgain =
        schedule.outputs.unknowns.length > 0 && [...schedule.steps.values()].some(writes) && !met.has('');
      const isLast = awaited.length === 0 && !looksAgain;
      for (const step of schedule.steps.values()) {
        if (step.change && step.method !== 'defer' && !this.begun.has(step.member.key))
          this.begun.set(step.member.key, step.change);
      }
      await Promise.all([applier.applyAll(schedule), isLast && run.attempt(() => this.#record())]);
      if (isLast || run.stopping.aborted) return isLast;

      const unknowns = distinctUnknowns(awaited);
      const round = [...unknowns.keys()].join();
      if (met.has(round)) {
        const details = [...unknowns.values()].map(({ reason }) => reason);
        throw new KubelatheError('unresolved', 'some values never became known', { details });
      }
      met.add(round);
      if (awaited.length > 0 && !(await awaitAnyValue(run, awaited, schedule.steps, applier))) return false;
      await this.#planAgain(applier);
    }
  }

  /** The values without which the run cannot end. */
  #awaited(): Unknown[] {
    const { steps, pending, outputs } = this.#schedule;
    return [
      ...pending,
      ...[...steps.values()].flatMap(({ member }) => member.unknowns),
      ...(this.#options.wait === false ? [] : outputs.unknowns),
    ];
  }

  async #record(): Promise<boolean> {
    const { steps, outputs, store } = this.#schedule;
    for (const { reason } of outputs.unknowns)
      this.#session.emit({ type: 'warning', message: `an output is not updated: ${reason}` });
    const members = [...steps.values()].map(({ member }) => member);
    if (this.revision !== undefined)
      await saveSnapshot(this.#session, this.revision, snapshotOf(members, splitOutputs(outputs, store).open));
    return true;
  }

  async #planAgain(applier: Applier): Promise<void> {
    const { store, plan: earlier } = this.#schedule;
    await store.save(this.#inventory);
    this.#schedule = await makeSchedule(this.#session, this.#goal, store, this.#options);
    this.#plannedAt = Date.now();
    const { plan } = this.#schedule;
    const shown = new Map(earlier.changes.map((change) => [keyOfReference(change), change.action]));
    const changes = plan.changes.filter(
      (change) => shown.get(keyOfReference(change)) !== change.action && !this.begun.has(keyOfReference(change)),
    );
    await this.#confirm({ ...plan, changes });
    applier.intend(this.#schedule);
    await store.save(this.#inventory);
  }

  /** Asks about what no earlier plan of this run has shown. */
  async #confirm(plan: Plan): Promise<void> {
    const known = new Set(this.#accepted.map(keyOfLoss));
    const news = { ...plan, losses: plan.losses.filter((loss) => !known.has(keyOfLoss(loss))) };
    if (news.changes.length + news.losses.length === 0) return;
    this.#session.emit({ type: 'planned', plan: news });
    const destructive = news.changes.filter(({ action }) => action === 'delete' || action === 'replace');
    if (this.#options.expect !== undefined && destructive.length > 0) {
      throw new KubelatheError(
        'plan-changed',
        'the run has learnt of deletions that the reviewed plan could not show',
        {
          details: destructive.map((change) => `${change.action} ${displayName(change)}`),
          hint: 'Make a new plan, which will show them.',
        },
      );
    }
    await obtainConsent(news, this.#options);
    this.#accepted.push(...news.losses);
  }

  async #prune(run: Run): Promise<boolean> {
    const { store, steps, plan } = this.#schedule;
    const { entries } = this.#inventory;
    const removals = this.#schedule.removals.filter(({ key }) => entries.has(key));
    if (Date.now() - this.#plannedAt > FALLOUT_LIFETIME) {
      const { losses } = await judgeFallout(
        this.#session,
        deletedBy(removals),
        entries,
        (key) => steps.has(key) && entries.get(key)?.role !== 'patch',
      );
      await this.#confirm({ ...plan, changes: [], losses });
    }
    const hooks = new Hooks(run, store, this.#inventory);
    return hooks.aroundDeletion(this.#schedule.departingCharts, removals, this.#options.hooks);
  }

  #outcome(): Plan {
    const { plan, removals, steps } = this.#schedule;
    if (plan === this.#first) return { ...plan, losses: this.#accepted };
    const { stack, namespace, digest } = this.#first;
    const changes = [...this.begun.values(), ...removals.map(({ change }) => change)];
    const unchanged = [...steps.values()].filter((step) => !isHook(step) && !this.begun.has(step.member.key)).length;
    return { stack, namespace, digest, changes, unchanged, losses: this.#accepted, unchecked: [] };
  }
}
