import type { Plan } from '../../engine/results.js';
import { plan } from '../../engine/up.js';
import { EXIT } from '../exit.js';
import type { PlanFlags } from '../flags.js';
import { loadInputs } from '../inputs.js';
import { forEachPart } from '../parts.js';
import { stackOptions } from '../target.js';
import { note, painterFor, printJson, writeLines } from '../terminal.js';
import { formatMarkdown } from '../views/markdown.js';
import { formatPlan } from '../views/plan.js';

export async function run(inputs: string[], flags: PlanFlags): Promise<void> {
  const { adopt, check, forceConflicts, readOnly, fromPulumi } = flags;
  const loaded = await loadInputs(inputs, { fromPulumi });
  await forEachPart({ ...(await stackOptions(flags)), program: loaded }, flags, async ({ program, ...target }) =>
    show(await plan(program, { ...target, adopt, check, forceConflicts, readOnly }), flags),
  );
}

function show(result: Plan, flags: PlanFlags): void {
  const { output, verbose = false } = flags;
  if (output === 'json') printJson(result);
  else if (output === 'markdown') writeLines(process.stdout, formatMarkdown(result, verbose));
  else writeLines(process.stdout, formatPlan(result, painterFor(process.stdout), verbose));
  const differs = result.changes.length > 0 || result.incomplete !== undefined;
  if (differs && output === 'text') note(`To apply this plan and no other: up --expect ${result.digest}`, 'dim');
  if (differs && flags.exitCode) process.exitCode = EXIT.differences;
}
