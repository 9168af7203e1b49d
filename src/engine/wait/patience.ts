/** When a problem has lasted so long that waiting cannot help. Pure: the caller supplies the clock. Times are in milliseconds. */

import type { Observation } from '../kinds/pod.js';

export interface Clock {
  now: number;
  runStartedAt: number;
  /** When the run last wrote an object or saw one become ready. Either may be what a pod was waiting for. */
  lastChangeAt: number | undefined;
}

/** What is remembered of a problem between observations. */
export interface History extends Observation {
  /** Since when nothing has happened that might end the problem. */
  since: number;
  /** The failures that came before the run's last change, and so prove nothing. */
  excused: number;
  /** The change that `excused` allows for. */
  changeAt: number | undefined;
}

/** The kubelet waits 10 seconds after a failure, and twice as long after each further one. */
const FIRST_BACK_OFF = 10_000;
const LONGEST_BACK_OFF = 300_000;
const LONGEST_MOUNT_BACK_OFF = 122_000;
/** The kubelet retries at its first sync of the pod after the back-off, which may be this much later. */
const SYNC_DELAY = 15_000;
/** A change takes a moment to reach a pod, as when a ready database becomes an endpoint of its Service. */
const PROPAGATION = 2000;
/** `creationTimestamp` is cut to whole seconds. */
const TIMESTAMP_PRECISION = 1000;
/** Long enough for one retry by the kubelet, and for a controller outside the run to create the object. */
const MISSING_OBJECT_GRACE = 20_000;
/** A container may well crash a few times while a service that it needs is starting. */
const RESTARTS_ALLOWED = 3;

/** Adds an observation to a problem's history. */
export function recordObservation(history: History | undefined, seen: Observation, clock: Clock): History {
  const { now, runStartedAt, lastChangeAt } = clock;
  if (!history) {
    const predatesChange = lastChangeAt !== undefined && seen.createdAt + TIMESTAMP_PRECISION < runStartedAt;
    return { ...seen, since: now, excused: predatesChange ? seen.failures : 0, changeAt: lastChangeAt };
  }
  const cause = seen.cause === 'pull-back-off' ? history.cause : seen.cause;
  const { since, excused, changeAt } = history;
  if (lastChangeAt !== undefined && lastChangeAt !== changeAt) {
    const hasArrived = now >= lastChangeAt + PROPAGATION;
    return { ...seen, cause, since: now, excused: seen.failures, changeAt: hasArrived ? lastChangeAt : changeAt };
  }
  const isAnew = cause !== history.cause || (cause === 'crash' && seen.failures !== history.failures);
  return { ...seen, cause, since: isAnew ? now : since, excused, changeAt };
}

/** Whether the kubelet has tried again since the run's last change and failed, or has let the time for that pass. */
export function isExhausted(history: History, now: number): boolean {
  const { cause, failures, excused, since, createdAt, changeAt, isRunning } = history;
  const elapsed = now - since;
  const hasFailed = (times: number): boolean => failures >= times && failures > excused;
  const isOverdue = (backOff: number): boolean => elapsed >= Math.min(backOff, LONGEST_BACK_OFF) + SYNC_DELAY;
  switch (cause) {
    case 'invalid-image':
      return true;
    case 'denied-pull':
      // Only events count failed pulls. Without events, bound the back-off: it doubles, so it is at most the pod's age plus the
      // first.
      return hasFailed(2) || isOverdue(FIRST_BACK_OFF + (changeAt === undefined ? 0 : Math.max(since - createdAt, 0)));
    case 'crash':
      return !isRunning && (hasFailed(RESTARTS_ALLOWED) || isOverdue(FIRST_BACK_OFF * 2 ** Math.max(failures - 1, 1)));
    case 'missing-object':
      return elapsed >= MISSING_OBJECT_GRACE;
    case 'missing-mounted-key':
      return (elapsed >= MISSING_OBJECT_GRACE && hasFailed(1)) || isOverdue(LONGEST_MOUNT_BACK_OFF);
    default:
      return false;
  }
}
