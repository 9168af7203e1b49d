/** One stack on one cluster, as a part of a command. Its verb pauses after the plan, until the run is resumed or skipped. */

import { deferred } from '../../base/deferred.js';
import { KubelatheError } from '../../base/errors.js';
import type { Placement } from '../../program/placements.js';
import type { Plan } from '../model/results.js';
import type { Turn, TurnOptions } from '../operations/turn.js';
import type { Cluster } from './clusters.js';
import { type Forecast, forecastOf } from './forecast.js';
import type { RunResult, RunTarget } from './results.js';

const SKIPPED = new KubelatheError('interrupted', 'the run was skipped');

export class StackRun {
  readonly target: RunTarget;
  readonly placement: Placement;
  readonly cluster: Cluster;
  /** Several environments of one cluster may share the run. */
  readonly envs = new Set<string | undefined>();
  /** The runs that come first, and whose plans this run's plan builds on. */
  readonly earlier = new Set<StackRun>();
  /** Further runs that must succeed first. */
  readonly waitsFor = new Set<StackRun>();
  readonly turn: Turn = { plansAgain: false, awaitsOutputs: false };
  /** What the run will do, for as long as later runs are being planned. */
  forecast: Forecast | undefined;
  /** The first plan and, once the run has succeeded, what it did. */
  plan: Plan | undefined;
  result: RunResult = 'skipped';
  error: unknown;
  /** Set if the run failed only because an earlier one could not be planned. */
  isBlocked = false;
  hasHadTurn = false;
  /** Set if another command changed the stack first, so that the run had to start over. */
  hasRestarted = false;
  readonly #planned = deferred();
  readonly #resumed = deferred<boolean>();
  #done: Promise<Plan> | undefined;

  constructor(target: RunTarget, placement: Placement, cluster: Cluster) {
    this.target = target;
    this.placement = placement;
    this.cluster = cluster;
  }

  /** Starts the verb, and resolves once it has its plan. A verb that only plans does not pause. */
  async begin(verb: (options: Required<TurnOptions>) => Promise<Plan>, pauses: boolean): Promise<void> {
    this.#done = verb({
      awaitTurn: async (planned, session) => {
        if (this.hasHadTurn) {
          this.hasRestarted = true;
          return { ...this.turn, plansAgain: false };
        }
        [this.plan, this.forecast] = [planned.plan, forecastOf(planned, session)];
        this.#planned.resolve();
        if (pauses && !(await this.#resumed.promise)) throw SKIPPED;
        return this.turn;
      },
    });
    await Promise.race([this.#planned.promise, this.#done]);
  }

  /** Lets the verb finish, and records how it ended. */
  async resume(): Promise<void> {
    this.hasHadTurn = true;
    this.#resumed.resolve(true);
    try {
      const done = await this.#done;
      if (done && this.plan) this.plan = { ...done, digest: this.hasRestarted ? done.digest : this.plan.digest };
      this.result = 'succeeded';
    } catch (error) {
      [this.result, this.error] = ['failed', error];
    }
  }

  /** Ends the verb, unless it has been resumed. */
  async skip(): Promise<void> {
    this.#resumed.resolve(false);
    await this.#done?.catch(() => {});
  }

  /** All that must succeed before this run. */
  get predecessors(): StackRun[] {
    return [...this.earlier, ...this.waitsFor];
  }
}
