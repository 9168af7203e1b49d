import { isKubelatheError } from '../../base/errors.js';
import type { ProgramContext } from '../../program/authoring/stack.js';
import type { Setting } from '../../program/load-context.js';
import { type Declaration, programOf, type ProgramSource, requireObjects } from '../../program/program.js';
import { Store } from '../inventory/store.js';
import { withDetails } from '../model/errors.js';
import type { Plan } from '../model/results.js';
import { makeSchedule } from '../plan/plan.js';
import type { Permissions } from '../plan/types.js';
import { type StackOptions, withSession } from '../session/connect.js';
import { undo } from './atomic.js';
import type { Rollout } from './deploy-run.js';
import { deploy, type DeployOptions } from './deploy.js';
import { settingOf } from './load.js';

export interface PlanOptions extends StackOptions, Permissions {
  /** Send no dry run and read no secret, so that the right to read is enough. What that leaves open is marked. */
  readOnly?: boolean | undefined;
}

export interface UpOptions extends StackOptions, DeployOptions {
  /** If the run fails, return to the last revision that succeeded. The failure is still thrown. */
  atomic?: boolean | undefined;
}

/** What `up` would do. This writes nothing. */
export function plan(program: ProgramSource, options: PlanOptions = {}): Promise<Plan> {
  return withSession({ ...options, program }, async (session, context) => {
    const goal = { declaration: await declare(program, context, settingOf(session, false)) };
    return (
      await makeSchedule(session, goal, Store.open(session), { ...options, secrets: session.readOnly ? 'skip' : 'try' })
    ).plan;
  });
}

/** Makes the cluster hold the program's objects, waits until they work, then deletes the members that are no longer wanted. */
export function up(program: ProgramSource, options: UpOptions = {}): Promise<Plan> {
  return withSession({ ...options, program, readOnly: false }, async (session, context) => {
    const goal = { declaration: await declare(program, context, settingOf(session, true)) };
    let last: Rollout | undefined;
    return deploy(
      session,
      () => goal,
      options,
      (rollout) => (last = rollout),
    ).catch(async (error: unknown) => {
      if (
        !options.atomic ||
        last?.revision === undefined ||
        !isKubelatheError(error) ||
        error.code === 'locked' ||
        session.signal?.aborted
      )
        throw error;
      throw withDetails(error, ...(await undo(session, last.revision, options)));
    });
  });
}

async function declare(program: ProgramSource, context: ProgramContext, setting: Setting): Promise<Declaration> {
  const declaration = await programOf(program).declare(context, setting);
  requireObjects(declaration);
  return declaration;
}
