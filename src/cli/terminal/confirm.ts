import { createInterface } from 'node:readline';
import { hasChanges, type Loss, type Plan } from '../../engine/model/results.js';

/** Decides on a plan from `--yes` or by asking. To accept a loss of data, the stack's name must be typed. */
export async function confirmPlan(plan: Plan, losses: readonly Loss[], yes: boolean): Promise<boolean> {
  if (yes) return losses.length === 0;
  if (!process.stdin.isTTY || !process.stderr.isTTY) return false;
  if (losses.length > 0)
    return (await ask(`This loses data. To go ahead, type the stack's name (${plan.stack}): `)) === plan.stack;
  return !hasChanges(plan) || /^y(?:es)?$/i.test(await ask('Go ahead? [y/N] '));
}

function ask(question: string): Promise<string> {
  const reader = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve) => {
    reader.once('close', () => resolve(''));
    reader.question(question, (answer) => {
      resolve(answer.trim());
      reader.close();
    });
  });
}
