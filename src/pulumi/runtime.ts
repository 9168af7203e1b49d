import { evaluation } from './context.js';

/** True in every command but `up`, where one evaluation serves both the plan and the apply. */
export function isDryRun(): boolean {
  return !evaluation().loadContext.deploys;
}
