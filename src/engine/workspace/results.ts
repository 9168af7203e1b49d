/** What a command on several stacks or clusters tells its caller. A run is one stack on one cluster. */

import { type ErrorCode, KubelatheError } from '../../base/errors.js';
import { type Change, type EngineEvent, hasChanges, type Plan } from '../model/results.js';

export interface RunTarget {
  /** Unique within a command, such as `prod/shop`. */
  name: string;
  stack: string;
  /** For a stack that several environments of one cluster share, the first of those that were chosen. */
  env: string | null;
  namespace: string;
  /** The URL of the API server. */
  cluster: string;
  context: string;
}

export type RunResult = 'planned' | 'succeeded' | 'failed' | 'skipped';

export interface RunPlan extends RunTarget, Plan {
  result: RunResult;
  /** Why the run failed. */
  error?: { code: ErrorCode; message: string };
}

/** A deployed stack that records this workspace, which no longer has it there. */
export type Orphan = Omit<RunTarget, 'name'>;

/** The files that a Pulumi provider writes, in place of objects on a cluster. */
export interface FolderPlan {
  path: string;
  result: RunResult;
  changes: Change[];
  unchanged: number;
}

export interface WorkspacePlan {
  /** Absent if the program is no workspace. */
  workspace?: string;
  /** It covers every run. */
  digest: string;
  /** Each after those that it waits for. */
  runs: RunPlan[];
  orphans: Orphan[];
  /** Only for a Pulumi project that has any. */
  folders?: FolderPlan[];
}

/** More types may be added. A run's own `planned` event comes only for what `workspace-planned` could not show. */
export type WorkspaceEvent =
  | (EngineEvent & { run?: RunTarget })
  | { type: 'connected'; workspace?: string; runs: RunTarget[] }
  | { type: 'workspace-planned'; plan: WorkspacePlan }
  | { type: 'run'; run: RunTarget; phase: 'planned' | 'started' | 'succeeded' | 'failed' | 'skipped' };

/** A failure once every plan was made. It has the code of the first failure. */
export class WorkspaceError extends KubelatheError {
  /** With the result of each run. */
  readonly plan: WorkspacePlan;

  /** @internal */
  constructor({ code, message, location, details, hint, cause }: KubelatheError, plan: WorkspacePlan) {
    super(code, message, { location, details, hint, cause });
    this.plan = plan;
  }
}

/** Whether any run changes an object or an output, or any folder a file. */
export function changesAnything({ runs, folders = [] }: WorkspacePlan): boolean {
  return runs.some(hasChanges) || folders.some(({ changes }) => changes.length > 0);
}
