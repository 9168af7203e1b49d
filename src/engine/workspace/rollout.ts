/** A command that changes clusters, from top to bottom: every plan, one question, and then each run in its turn. */

import { isKubelatheError, KubelatheError } from '../../base/errors.js';
import { limiter } from '../../base/limiter.js';
import { count } from '../../base/text.js';
import type { Loss, Plan } from '../model/results.js';
import { type DeployOptions, requireReviewed } from '../operations/deploy.js';
import { type ConsentOptions, declined, uncoveredLosses } from '../session/consent.js';
import type { WorkspaceConsent, WorkspaceOptions } from './options.js';
import { Planning, type Verb, type VerbName } from './planning.js';
import { changesAnything, WorkspaceError, type WorkspacePlan } from './results.js';
import type { RunSet } from './run-set.js';
import type { StackRun } from './stack-run.js';

export type ChangeOptions = WorkspaceOptions & WorkspaceConsent & Pick<DeployOptions, 'allowDataLoss' | 'expect'>;

/** A verb on one stack that asks before it writes. */
export type ChangeVerb = (options: Parameters<Verb>[0] & Required<Pick<ConsentOptions, 'confirm'>>) => Promise<Plan>;

export async function changeAll(
  runSet: RunSet,
  name: VerbName,
  options: ChangeOptions,
  verb: ChangeVerb,
): Promise<WorkspacePlan> {
  const { allowDataLoss, expect, confirm = (_, losses) => losses.length === 0 } = options;
  const oneQuestion = limiter(1);
  const asked = new Set<StackRun>();
  let isAccepted = false;

  /** A run's first question is about the plan that was accepted with all the others. */
  async function confirmRun(run: StackRun, plan: Plan, losses: readonly Loss[]): Promise<boolean> {
    if (!isAccepted) return false;
    if (!asked.has(run)) {
      asked.add(run);
      return true;
    }
    if (expect !== undefined) requireReviewed(run.plan?.digest, plan.digest);
    const { workspace } = runSet.placements;
    const alone: WorkspacePlan = {
      ...(workspace && { workspace }),
      digest: plan.digest,
      runs: [{ ...run.target, result: 'planned', ...plan }],
      orphans: [],
    };
    return oneQuestion(async () => confirm(alone, losses));
  }

  const planning = new Planning(runSet, name, (given, run) =>
    verb({ ...given, confirm: (...args) => confirmRun(run, ...args) }),
  );
  try {
    await planning.planAll();
    const plan = planning.describe('planned');
    runSet.emit({ type: 'workspace-planned', plan });
    const losses = plan.runs.flatMap((run) =>
      uncoveredLosses(run, allowDataLoss).map((loss) =>
        runSet.isSingle ? loss : { ...loss, message: `${run.name}: ${loss.message}` },
      ),
    );
    try {
      requireReviewed(expect, plan.digest);
      isAccepted = await confirm(plan, losses);
      if (!isAccepted && (losses.length > 0 || changesAnything(plan))) throw declined(losses);
      await carryOut(runSet, planning);
    } catch (error) {
      const isPlural = plan.workspace !== undefined || plan.runs.length + planning.folders.length > 1;
      throw isPlural && isKubelatheError(error) ? new WorkspaceError(error, planning.describe()) : error;
    }
    return planning.describe();
  } finally {
    await planning.skipRest();
  }
}

/** A run starts once its predecessors have succeeded. It takes only its own stack's Lease, so two commands cannot deadlock. */
async function carryOut(runSet: RunSet, { runs, folders, upstreams }: Planning): Promise<void> {
  const { signal, slots } = runSet;
  // From here each run handles the signal itself, and records the writes under way.
  runSet.interruption.defer();
  const endings = new Map<StackRun, Promise<void>>();
  const take = async (run: StackRun): Promise<void> => {
    const { predecessors, target } = run;
    await Promise.all(predecessors.flatMap((each) => endings.get(each) ?? []));
    if (predecessors.every(({ result }) => result === 'succeeded'))
      await slots(async () => {
        await upstreams.get(run)?.settle(signal);
        if (signal.aborted) return;
        runSet.emit({ type: 'run', run: target, phase: 'started' });
        await run.resume();
      });
    runSet.emit({ type: 'run', run: target, phase: run.result });
  };
  for (const run of runs) endings.set(run, take(run));
  await Promise.all(endings.values());

  const failed = runs.filter(({ result }) => result === 'failed');
  if (failed.length > 0) throw runSet.errorOf(failed, 'failed');
  if (runs.some(({ result }) => result === 'skipped'))
    throw new KubelatheError('interrupted', 'stopped on request', { hint: 'Run the command again to finish.' });
  for (const folder of folders) {
    folder.result = 'failed';
    folder.write();
    folder.result = 'succeeded';
    if (folder.changes.length > 0)
      runSet.emit({ type: 'note', message: `Wrote ${count(folder.changes.length, 'object')} to ${folder.path}.` });
  }
}
