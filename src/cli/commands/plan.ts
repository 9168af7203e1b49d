import { hasChanges } from '../../engine/model/results.js';
import { plan } from '../../engine/operations/up.js';
import { readClusters, withClusters } from '../clusters/clusters.js';
import { type RunPlan, wholeDigest, wholeDocument } from '../clusters/whole-plan.js';
import { EXIT } from '../exit.js';
import type { PlanFlags } from '../grammar/flags.js';
import { loadInputs } from '../load/inputs.js';
import { stackOptions } from '../load/stack-options.js';
import { note, painterFor, printJson, writeLines } from '../terminal/terminal.js';
import { formatPlace, formatWholeMarkdown } from '../views/clusters.js';
import { formatPlan } from '../views/plan.js';

export async function run(inputs: string[], flags: PlanFlags): Promise<void> {
  const { adopt, check, forceConflicts, readOnly, fromPulumi } = flags;
  const loaded = await loadInputs(inputs, { fromPulumi });
  await withClusters(
    { ...(await stackOptions(flags)), program: loaded },
    { ...flags, declares: true },
    async (clusters) => {
      const plans = await readClusters(clusters, ({ program, ...target }) =>
        plan(program, { ...target, adopt, check, forceConflicts, readOnly }),
      );
      const runs = [...plans.map(({ target, found }) => ({ target, plan: found })), ...clusters.folders];
      show(
        runs.map((each) => ({ ...each, result: 'planned' })),
        flags,
      );
    },
  );
}

function show(runs: readonly RunPlan[], flags: PlanFlags): void {
  const { output, verbose = false } = flags;
  const digest = wholeDigest(runs);
  const paint = painterFor(process.stdout);
  const formatRun = (each: RunPlan): string[] => [
    ...formatPlace(each.target, runs.length, paint),
    ...formatPlan(each.plan, paint, verbose),
  ];
  if (output === 'json') printJson(wholeDocument(digest, runs, flags.env));
  else if (output === 'markdown') writeLines(process.stdout, formatWholeMarkdown(digest, runs, verbose));
  else writeLines(process.stdout, runs.flatMap(formatRun));
  const differs = runs.some(({ plan: result }) => hasChanges(result) || result.incomplete !== undefined);
  if (differs && output === 'text') note(`To apply this plan and no other: up --expect ${digest}`, 'dim');
  if (differs && flags.exitCode) process.exitCode = EXIT.differences;
}
