/** A run of the engine that stops between its plan and its first write, so that other runs can be planned first. */

import type { UpOptions } from '../../engine/index.js';
import type { EngineEvent, Loss, Plan } from '../../engine/model/results.js';
import type { Cluster, RunPlan } from './whole-plan.js';

export interface Controls {
  signal: AbortSignal;
  onEvent: NonNullable<UpOptions['onEvent']>;
  /** Confirms any later plan of the run. `reviewed` is the first plan, which the user has already accepted. */
  confirm: (plan: Plan, losses: readonly Loss[], reviewed: Plan) => Promise<boolean>;
}

export interface PausedRun extends Pick<RunPlan, 'target' | 'plan'> {
  /** The plan's data losses that `--allow-data-loss` does not cover. */
  losses: readonly Loss[];
  /** Accepts or declines the plan, lets the run finish, and returns what it did. */
  resume(accepted: boolean): Promise<Plan>;
  /** Ends a run that has not been resumed. */
  cancel(): Promise<void>;
}

export function planAndPause(
  change: (options: Pick<UpOptions, 'onEvent' | 'signal' | 'confirm'>) => Promise<Plan>,
  { signal, onEvent, confirm }: Controls,
): Promise<PausedRun> {
  return new Promise((onPaused, onFailed) => {
    const cancelled = new AbortController();
    let answer: (accepted: boolean) => void;
    const answered = new Promise<boolean>((resolve) => (answer = resolve));
    let target: Cluster;
    const plans: Plan[] = [];
    let isPlanned = false;
    /** Events held back until `resume`. A run with no changes never calls `confirm`, so it goes on emitting while paused. */
    let held: EngineEvent[] | undefined;

    function pause(plan: Plan, losses: readonly Loss[]): void {
      if (isPlanned) return;
      [isPlanned, held] = [true, []];
      onPaused({
        target,
        plan,
        losses,
        resume(accepted) {
          for (const event of held ?? []) onEvent(event);
          held = undefined;
          answer(accepted);
          return done;
        },
        async cancel() {
          cancelled.abort();
          answer(false);
          await Promise.allSettled([done]);
        },
      });
    }

    const done = change({
      signal: AbortSignal.any([signal, cancelled.signal]),
      onEvent(event) {
        if (held) held.push(event);
        else onEvent(event);
        if (event.type === 'target') target = event;
        if (event.type !== 'planned') return;
        plans.push(event.plan);
        if (event.plan.changes.length + event.plan.losses.length === 0) pause(event.plan, []);
      },
      async confirm(plan, losses) {
        const [reviewed = plan, ...later] = plans;
        pause(plan, losses);
        const accepted = await answered;
        return accepted && (later.length === 0 || confirm(plan, losses, reviewed));
      },
    });
    done.then((plan) => pause(plan, []), onFailed);
  });
}
