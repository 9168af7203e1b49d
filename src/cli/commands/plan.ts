import { plan } from '../../engine/up.js';
import { EXIT } from '../exit.js';
import type { PlanFlags } from '../flags.js';
import { resolveDeployment } from '../target.js';
import { note, painterFor, printJson, writeLines } from '../terminal.js';
import { formatPlan } from '../views/plan.js';

export async function run(inputs: string[], flags: PlanFlags): Promise<void> {
  const { target, objects } = await resolveDeployment(inputs, flags);
  const result = await plan(objects, {
    ...target,
    forceConflicts: flags.forceConflicts,
    onEvent: (event) => event.type === 'warning' && note(`warning: ${event.message}`, 'yellow'),
  });
  if (flags.output === 'json') printJson(result);
  else writeLines(process.stdout, formatPlan(result, painterFor(process.stdout), flags.verbose ?? false));
  if (flags.exitCode && result.changes.length > 0) process.exitCode = EXIT.differences;
}
