import type { Session } from '../session/session.js';
import type { Activity } from './activity.js';
import type { Diagnoser } from './diagnose.js';
import type { FirstStatusWaits } from './first-status.js';
import type { StatusWatcher } from './watcher.js';

/** What the waits of one run share. */
export interface WaitContext {
  session: Session;
  watcher: StatusWatcher;
  diagnoser: Diagnoser;
  activity: Activity;
  firstStatus: FirstStatusWaits;
  /** How long one object may take to become ready or to go, in milliseconds. */
  timeout: number;
  /** Whether the first problem of a pod fails the run. */
  failFast: boolean;
  /** Aborts when the run is ending. Every wait then throws this signal's reason. */
  stopping: AbortSignal;
}
