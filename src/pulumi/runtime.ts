import { evaluation } from './context.js';

/** True in all but `up`, where one evaluation serves both the plan and the run. */
export function isDryRun(): boolean {
  return !evaluation().loadContext.deploys;
}
