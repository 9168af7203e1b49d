/** What is wrong with a pod, and how long that may last before it counts as final. */

import type { Live } from '../../client/live.js';
import type { ContainerStatus, Event, Pod } from '../../generated/api/core/v1.js';
import { condition } from './conditions.js';

export interface PodProblem {
  /** The same for as long as it is the same problem. */
  id: string;
  message: string;
  /** In milliseconds. */
  grace: number;
  pod?: Live<Pod>;
  /** Set if a container has run, and so has a log. */
  log?: { container: string; previous: boolean };
  /** Set if a new node would end it. */
  needsNode?: true;
}

/** A registry may stumble, and what a pod mounts may be a moment behind it. A name that cannot be parsed never heals. */
const GRACES = new Map([
  ['InvalidImageName', 0],
  ['ErrImageNeverPull', 0],
  ['ErrImagePull', 5000],
  ['ImagePullBackOff', 5000],
  ['CreateContainerConfigError', 10_000],
  ['CreateContainerError', 10_000],
]);
export const SLOW_GRACE = 15_000;
/** A program may well crash once or twice while what it connects to starts. */
const CRASHES_ALLOWED = 2;

export function problemOf(pod: Live<Pod>, warnings: readonly Event[]): PodProblem | undefined {
  const { uid, name } = pod.metadata;
  const { initContainerStatuses = [], containerStatuses = [], phase, reason, message } = pod.status ?? {};
  const [inContainer] = [...initContainerStatuses, ...containerStatuses].flatMap(
    (status) => containerProblem(pod, status) ?? [],
  );
  if (inContainer) return inContainer;
  const problem = (kind: string, text: string | undefined, grace: number): PodProblem => ({
    id: `${uid}/${kind}`,
    pod,
    grace,
    message: sentence(`pod ${name}`, kind, text),
  });
  if (phase === 'Failed') return problem(reason ?? 'Failed', message, Infinity);
  const unscheduled = condition(pod, 'PodScheduled', 'False');
  if (unscheduled?.reason === 'Unschedulable') {
    const awaitsVolume = unscheduled.message?.includes('unbound immediate PersistentVolumeClaims');
    return { ...problem('Unschedulable', unscheduled.message, awaitsVolume ? Infinity : SLOW_GRACE), needsNode: true };
  }
  // An event outlives its cause, but a pod that has started to set up its containers has its volumes.
  const isMounting = phase === 'Pending' && !condition(pod, 'PodReadyToStartContainers', 'True') && !pod.status?.podIP;
  const unmounted = isMounting
    ? warnings.findLast((event) => event.reason === 'FailedMount' && /not found|non-existent/.test(event.message ?? ''))
    : undefined;
  return unmounted && problem('FailedMount', unmounted.message, SLOW_GRACE);
}

function containerProblem(
  pod: Live<Pod>,
  { name, state, lastState, restartCount, ready }: ContainerStatus,
): PodProblem | undefined {
  const subject = `pod ${pod.metadata.name}, container ${name}`;
  const id = `${pod.metadata.uid}/${name}`;
  const { waiting, terminated } = state ?? {};
  const grace = GRACES.get(waiting?.reason ?? '');
  if (grace !== undefined)
    return { id: `${id}/${grace}`, pod, grace, message: sentence(subject, waiting?.reason, waiting?.message) };

  const exit = terminated ?? lastState?.terminated;
  const ending =
    exit && `it exited with code ${exit.exitCode}${exit.reason && exit.reason !== 'Error' ? ` (${exit.reason})` : ''}`;
  const log = { container: name, previous: !terminated };
  if (waiting?.reason === 'CrashLoopBackOff') {
    const text = [ending ?? waiting.message, `restarts: ${restartCount}`].filter(Boolean).join('; ');
    return {
      id: `${id}/crash ${restartCount}`,
      pod,
      log,
      grace: restartCount > CRASHES_ALLOWED ? 0 : 2 * SLOW_GRACE,
      message: sentence(subject, waiting.reason, text),
    };
  }
  return !ready && exit && exit.exitCode !== 0
    ? { id: `${id}/exit`, pod, log, grace: Infinity, message: sentence(subject, ending) }
    : undefined;
}

function sentence(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join(': ');
}
