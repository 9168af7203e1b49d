/** A run of the engine that stops between its plan and its first write, so that other runs can be planned first. */

import type { UpOptions } from './up.js';
import type { EngineEvent, Loss, Plan } from '../model/results.js';

/** Which stack on which cluster a run is about. */
export type StackTarget = Extract<EngineEvent, { type: 'target' }>;

export interface Controls {
  signal: AbortSignal;
  onEvent: NonNullable<UpOptions['onEvent']>;
  /** Confirms any later plan of the run. `reviewed` is the first plan, which the user has already accepted. */
  confirm: (plan: Plan, losses: readonly Loss[], reviewed: Plan) => Promise<boolean>;
}

export interface PreparedRun<Target = StackTarget> {
  target: Target;
  plan: Plan;
  /** The plan's data losses that `--allow-data-loss` does not cover. */
  losses: readonly Loss[];
  /** Accepts or declines the plan, lets the run finish, and returns what it did. */
  apply(accepted: boolean): Promise<Plan>;
  /** Ends a run that has not been resumed. */
  cancel(): Promise<void>;
}

/** Starts `change`, which is `up`, `down` or `rollback`, and resolves once it has its plan. Nothing is written before `apply`. */
export function prepare(
  change: (options: Pick<UpOptions, 'onEvent' | 'signal' | 'confirm'>) => Promise<Plan>,
  { signal, onEvent, confirm }: Controls,
): Promise<PreparedRun> {
  return new Promise((onPrepared, onFailed) => {
    const cancelled = new AbortController();
    let answer: (accepted: boolean) => void;
    const answered = new Promise<boolean>((resolve) => (answer = resolve));
    let target: StackTarget;
    const plans: Plan[] = [];
    let isPlanned = false;
    /** Events held back until `apply`. A run with no changes never calls `confirm`, so it goes on emitting while paused. */
    let held: EngineEvent[] | undefined;

    function pause(plan: Plan, losses: readonly Loss[]): void {
      if (isPlanned) return;
      [isPlanned, held] = [true, []];
      onPrepared({
        target,
        plan,
        losses,
        apply(accepted) {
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
