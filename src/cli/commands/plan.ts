import { plan } from '../../engine/up.js';
import { EXIT } from '../exit.js';
import type { PlanFlags } from '../flags.js';
import { loadInputs } from '../inputs.js';
import { stackOptions } from '../target.js';
import { note, painterFor, printJson, writeLines } from '../terminal.js';
import { formatMarkdown } from '../views/markdown.js';
import { formatPlan } from '../views/plan.js';

export async function run(inputs: string[], flags: PlanFlags): Promise<void> {
  const program = await loadInputs(inputs);
  const { adopt, check, forceConflicts, readOnly, output, verbose = false } = flags;
  const result = await plan(program, { ...(await stackOptions(flags)), adopt, check, forceConflicts, readOnly });
  if (output === 'json') printJson(result);
  else if (output === 'markdown') writeLines(process.stdout, formatMarkdown(result, verbose));
  else writeLines(process.stdout, formatPlan(result, painterFor(process.stdout), verbose));
  const differs = result.changes.length > 0 || result.incomplete !== undefined;
  if (differs && output === 'text') note(`To apply this plan and no other: up --expect ${result.digest}`, 'dim');
  if (differs && flags.exitCode) process.exitCode = EXIT.differences;
}
