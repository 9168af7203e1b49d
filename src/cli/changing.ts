import type { RunOptions } from '../engine/exclusive.js';
import type { Plan } from '../engine/results.js';
import type { StackOptions } from '../engine/target.js';
import { formatDuration } from '../objects/duration.js';
import { confirmPlan } from './confirm.js';
import { EXIT } from './exit.js';
import type { ChangeFlags } from './flags.js';
import { note, painterFor, printJson, writeLines } from './terminal.js';
import { formatPlan } from './views/plan.js';
import { Progress, showEvent } from './views/progress.js';

/** Runs a command that changes a stack: shows its plan, asks, shows progress, and says what was done however it ends. */
export async function runChange(
  flags: ChangeFlags,
  change: (options: RunOptions & Pick<StackOptions, 'onEvent' | 'signal'>) => Promise<Plan>,
): Promise<void> {
  const { timeout, lockTimeout, allowDataLoss, hooks, output, yes = false, verbose = false } = flags;
  const progress = new Progress();
  let started = Date.now();
  try {
    const plan = await change({
      timeout,
      lockTimeout,
      allowDataLoss,
      hooks,
      signal: interruption(progress),
      confirm: (planned, losses) => confirmPlan(planned, losses, yes).finally(() => (started = Date.now())),
      onEvent(event) {
        if (event.type === 'target') return showEvent(event);
        if (event.type !== 'planned') return progress.show(event);
        progress.flush();
        // Someone who is about to be asked must see the plan, even if stdout is kept for JSON or sent elsewhere.
        const toStderr = !yes && process.stderr.isTTY && (output !== 'text' || !process.stdout.isTTY);
        const streams = [...(output === 'text' ? [process.stdout] : []), ...(toStderr ? [process.stderr] : [])];
        for (const stream of streams) writeLines(stream, formatPlan(event.plan, painterFor(stream), verbose));
      },
    });
    progress.flush();
    if (progress.summary) note(`Done in ${formatDuration(Date.now() - started)}: ${progress.summary}.`, 'bold');
    if (output === 'json') printJson(plan);
  } catch (error) {
    progress.flush();
    if (progress.summary) note(`Before it stopped: ${progress.summary}.`, 'bold');
    throw error;
  }
}

/** The first signal stops the run cleanly. The second ends the process, which the next run also recovers from. */
function interruption(progress: Progress): AbortSignal {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, () => {
      if (controller.signal.aborted) process.exit(EXIT.no);
      progress.show({
        type: 'note',
        message: 'Stopping once the writes under way are recorded. Interrupt again to quit at once.',
      });
      controller.abort();
    });
  }
  return controller.signal;
}
