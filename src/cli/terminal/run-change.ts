import { untilAborted } from '../../base/abort.js';
import { formatDuration } from '../../base/duration.js';
import { KubelatheError } from '../../base/errors.js';
import type { DownOptions } from '../../engine/index.js';
import { type EngineEvent, hasChanges, type Loss, type Plan } from '../../engine/model/results.js';
import { requireReviewed } from '../../engine/operations/deploy.js';
import { prepare, type PreparedRun } from '../../engine/operations/prepare.js';
import { type Clusters, runOnEach } from '../clusters/clusters.js';
import { joinPlans, type RunPlan, wholeDigest, wholeDocument } from '../clusters/whole-plan.js';
import { EXIT } from '../exit.js';
import type { ChangeFlags } from '../grammar/flags.js';
import { describePlace, formatPlace } from '../views/clusters.js';
import { formatPlan } from '../views/plan.js';
import { Progress, showEvent } from '../views/progress.js';
import { confirmPlan } from './confirm.js';
import { note, painterFor, printJson, writeLines } from './terminal.js';

/**
 * Runs `up`, `rollback` or `down`: shows the plan for every cluster and folder, asks once, shows progress, and prints a
 * summary even on failure. Clusters are changed one after another, then folders, and a failure skips the rest.
 */
export async function runChange<T>(
  flags: ChangeFlags,
  clusters: Clusters<T>,
  change: (options: T & DownOptions) => Promise<Plan>,
): Promise<void> {
  const { timeout, lockTimeout, allowDataLoss, hooks, output, expect, yes = false, verbose = false } = flags;
  const progress = new Progress();
  const signal = interruption(progress);
  const runs: (PreparedRun<RunPlan['target']> & RunPlan)[] = [];
  let current: RunPlan['target'];
  let digest: string | undefined;
  let started = Date.now();

  // Someone who is about to be asked must see the plan, even if stdout is kept for JSON or sent elsewhere.
  const toStderr = !yes && process.stderr.isTTY && (output !== 'text' || !process.stdout.isTTY);
  const streams = [...(output === 'text' ? [process.stdout] : []), ...(toStderr ? [process.stderr] : [])];

  function onEvent(event: EngineEvent): void {
    if (event.type !== 'target' && event.type !== 'planned') return progress.show(event);
    progress.flush();
    if (event.type === 'target') showEvent((current = event));
    else showPlan(event.plan, current);
  }

  function showPlan(plan: Plan, target: RunPlan['target']): void {
    for (const stream of streams) {
      const paint = painterFor(stream);
      const place = formatPlace(target, clusters.perCluster.length + clusters.folders.length, paint);
      writeLines(stream, [...place, ...formatPlan(plan, paint, verbose)]);
    }
  }

  function ask(plan: Plan, losses: readonly Loss[]): Promise<boolean> {
    progress.flush();
    return untilAborted(confirmPlan(plan, losses, yes), signal).finally(() => (started = Date.now()));
  }

  /** Confirms a later plan. A run plans again when another run changed the stack first, or a live value reveals more changes. */
  function confirm(plan: Plan, losses: readonly Loss[], reviewed: Plan): Promise<boolean> {
    if (expect !== undefined) requireReviewed(reviewed.digest, plan.digest);
    return ask(plan, losses);
  }

  try {
    await runOnEach(clusters, async (cluster) => {
      const run = await prepare(
        (controls) => change({ ...cluster, timeout, lockTimeout, allowDataLoss, hooks, ...controls }),
        { signal, onEvent, confirm },
      );
      runs.push({ ...run, result: 'skipped' });
    });
    for (const folder of clusters.folders) {
      showPlan(folder.plan, folder.target);
      runs.push({ ...folder, result: 'skipped' });
    }
    digest = wholeDigest(runs);
    requireReviewed(expect, digest);
    const [first, ...others] = runs.map(({ plan }) => plan);
    const accepted =
      first !== undefined &&
      (await ask(
        joinPlans(first, ...others),
        runs.flatMap(({ losses }) => losses),
      ));
    // A declined run writes nothing and throws. Resume those with data losses first, so that theirs is the error shown.
    const severity = ({ losses, plan }: PreparedRun<RunPlan['target']>): number =>
      losses.length > 0 ? 2 : Number(hasChanges(plan));
    for (const run of accepted ? runs : runs.toSorted((a, b) => severity(b) - severity(a))) {
      if (run.target.type === 'folder') progress.flush();
      else if (accepted && runs.length > 1) onEvent(run.target);
      signal.throwIfAborted();
      current = run.target;
      if (accepted) run.result = 'failed';
      run.plan = await run.apply(accepted);
      run.result = 'succeeded';
    }
    progress.flush();
    if (progress.summary) note(`Done in ${formatDuration(Date.now() - started)}: ${progress.summary}.`, 'bold');
    if (output === 'json') printJson(wholeDocument(digest, runs, flags.env));
  } catch (error) {
    await Promise.all(runs.map((run) => run.cancel()));
    progress.flush();
    if (progress.summary) note(`Before it stopped: ${progress.summary}.`, 'bold');
    if (digest !== undefined && runs.length > 1) {
      for (const { target, result } of runs) note(`${describePlace(target)}: ${result}`);
      // The JSON for a single cluster has no `result` field and would look like a success, so it is not printed.
      if (output === 'json' && runs.length - clusters.folders.length > 1)
        printJson(wholeDocument(digest, runs, flags.env));
    }
    throw error;
  }
}

/** The first SIGINT or SIGTERM stops the run cleanly. The second exits at once, and the next run recovers from that. */
function interruption(progress: Progress): AbortSignal {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, () => {
      if (controller.signal.aborted) process.exit(EXIT.no);
      progress.show({
        type: 'note',
        message: 'Stopping once the writes under way are recorded. Interrupt again to quit at once.',
      });
      controller.abort(new KubelatheError('interrupted', 'stopped on request'));
    });
  }
  return controller.signal;
}
