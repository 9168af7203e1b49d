/** Reads from a pod's status and warning events what keeps the pod from working. Pure. */

import type { Live } from '../../client/live.js';
import type { ContainerStatus, Event, Pod } from '../../generated/api/core/v1.js';
import { condition } from './conditions.js';

export interface PodProblem extends Observation {
  /** Stays the same while the problem lasts. */
  id: string;
  message: string;
  pod?: Live<Pod>;
  /** Set if a container has run, and so has a log. */
  log?: { container: string; previous: boolean };
  /** Set if healthy rollouts pass through it too, so that not even `--fail-fast` gives up. */
  isRoutine?: boolean;
  /** The object that the message says is missing from the namespace. */
  missing?: { kind: string; name: string } | undefined;
  /** The image that cannot be pulled. */
  image?: string;
}

const PULL_REASONS = new Set(['ErrImagePull', 'ImagePullBackOff', 'RegistryUnavailable', 'SignatureValidationFailed']);
const OTHER_REASONS = new Map<string, Cause>([
  ['InvalidImageName', 'invalid-image'],
  ['ErrImageNeverPull', 'missing-object'],
  ['CreateContainerConfigError', 'missing-object'],
  ['CreateContainerError', 'transient'],
  ['ImageInspectError', 'transient'],
]);

const DENIAL =
  /not ?found|(?:manifest|name) unknown|does not exist|unauthorized|denied|forbidden|authentication required|no basic auth|insufficient_scope|no match(?: for platform|ing manifest)/i;
/** Registry outages. Some read like a refusal, as in `denied: retry quota exceeded`. */
const OUTAGE =
  /too ?many ?requests|rate.?limit|quota|\b5\d\d [a-z]|time(?:d )?out|deadline exceeded|connection re(?:fused|set)|dial tcp|failed to (?:sync|extract)/i;
const MISSING_KINDS = new Map(['ConfigMap', 'Secret', 'ServiceAccount'].map((kind) => [kind.toLowerCase(), kind]));

/** Every problem of a pod: one for each container that has one, else the pod's own. */
export function problemsOf(pod: Live<Pod>, warnings: readonly Event[]): PodProblem[] {
  const { initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {};
  const inContainers = [...initContainerStatuses, ...containerStatuses].flatMap(
    (status) => containerProblem(pod, status, warnings) ?? [],
  );
  return inContainers.length > 0 ? inContainers : [ownProblem(pod, warnings) ?? []].flat();
}

/** The object that a message such as `secret "tls" not found` names. */
export function missingObject(message = ''): PodProblem['missing'] {
  const [, word = '', name = ''] = /\b(configmap|secret|serviceaccount)s? "([^"]+)" not found/i.exec(message) ?? [];
  const kind = MISSING_KINDS.get(word.toLowerCase());
  return kind === undefined ? undefined : { kind, name };
}

/** The total count of the events about an image. */
export function countEvents(events: readonly Event[], image?: string): number {
  return events
    .filter(({ message }) => image === undefined || message?.includes(`"${image}"`))
    .reduce((total, { count, series }) => total + (series?.count ?? count ?? 1), 0);
}

export function timeOf({ series, lastTimestamp, eventTime, metadata }: Event): string {
  return series?.lastObservedTime ?? lastTimestamp ?? eventTime ?? metadata?.creationTimestamp ?? '';
}

function newest(events: readonly Event[]): Event | undefined {
  return events.toSorted((a, b) => timeOf(a).localeCompare(timeOf(b))).at(-1);
}

function problemIn(pod: Live<Pod>, topic: string, cause: Cause, ...words: (string | undefined)[]): PodProblem {
  const { uid, creationTimestamp } = pod.metadata;
  const message = words.filter(Boolean).join(': ');
  return { id: `${uid}/${topic}`, pod, cause, failures: 0, createdAt: Date.parse(creationTimestamp), message };
}

function ownProblem(pod: Live<Pod>, warnings: readonly Event[]): PodProblem | undefined {
  const { phase, reason = 'Failed', message, podIP } = pod.status ?? {};
  const subject = `pod ${pod.metadata.name}`;
  // An evicted pod stays, while its controller has already made another.
  if (phase === 'Failed')
    return { ...problemIn(pod, 'failed', 'transient', subject, reason, message), isRoutine: true };
  const unscheduled = condition(pod, 'PodScheduled', 'False');
  if (unscheduled?.reason === 'Unschedulable') {
    return {
      ...problemIn(pod, 'node', 'transient', subject, unscheduled.reason, unscheduled.message),
      isRoutine: /unbound immediate PersistentVolumeClaims|waiting for ephemeral volume/.test(
        unscheduled.message ?? '',
      ),
    };
  }
  // An event outlives its cause, but a pod that has started to set up its containers has its volumes and its network.
  if (phase !== 'Pending' || condition(pod, 'PodReadyToStartContainers', 'True') || podIP) return undefined;
  const setUps = warnings.filter((event) => /^Failed(?:Mount|AttachVolume|CreatePodSandBox)$/.test(event.reason ?? ''));
  // This summary follows the events that name the cause.
  const event =
    newest(setUps.filter((each) => !each.message?.startsWith('Unable to attach or mount'))) ?? newest(setUps);
  if (!event) return undefined;
  const missing = missingObject(event.message);
  const lacksKey = event.message?.includes('references non-existent') ?? false;
  const cause = missing ? 'missing-object' : lacksKey ? 'missing-mounted-key' : 'transient';
  return {
    ...problemIn(pod, `set-up/${missing?.name ?? ''}`, cause, subject, event.reason, event.message),
    failures: countEvents([event]),
    missing,
    isRoutine: /failed to sync \w+ cache|Multi-Attach error/.test(event.message ?? ''),
  };
}

function containerProblem(pod: Live<Pod>, status: ContainerStatus, warnings: readonly Event[]): PodProblem | undefined {
  const { name, state: { waiting, terminated, running } = {}, lastState, restartCount, ready } = status;
  const subject = `pod ${pod.metadata.name}, container ${name}`;
  const { reason = '', message } = waiting ?? {};
  if (PULL_REASONS.has(reason)) return pullProblem(pod, status, subject, warnings);
  const cause = OTHER_REASONS.get(reason);
  if (cause) {
    const missing = missingObject(message);
    const isRoutine = /failed to sync \w+ cache/.test(message ?? '');
    const topic = `${name}/${reason}/${missing?.name ?? ''}`;
    return { ...problemIn(pod, topic, isRoutine ? 'transient' : cause, subject, reason, message), missing, isRoutine };
  }

  const exit = terminated ?? lastState?.terminated;
  const isLooping = reason === 'CrashLoopBackOff';
  if (!isLooping && (ready || !exit || exit.exitCode === 0)) return undefined;
  const ending =
    exit && `it exited with code ${exit.exitCode}${exit.reason && exit.reason !== 'Error' ? ` (${exit.reason})` : ''}`;
  const text = [ending ?? message, isLooping && `restarts: ${restartCount}`].filter(Boolean).join('; ');
  const hasEnded = pod.status?.phase === 'Failed';
  return {
    ...problemIn(pod, `${name}/crash`, hasEnded ? 'transient' : 'crash', subject, isLooping ? reason : undefined, text),
    failures: restartCount,
    isRunning: running !== undefined,
    isRoutine: hasEnded && pod.spec?.restartPolicy === 'Always',
    log: { container: name, previous: !terminated },
  };
}

function pullProblem(pod: Live<Pod>, status: ContainerStatus, subject: string, warnings: readonly Event[]): PodProblem {
  const { initContainers = [], containers } = pod.spec;
  const image = [...initContainers, ...containers].find(({ name }) => name === status.name)?.image ?? status.image;
  const { reason, message = '' } = status.state?.waiting ?? {};
  const failures = warnings.filter((event) => event.message?.startsWith(`Failed to pull image "${image}"`));
  // An older kubelet says only that it backs off. The registry's answer is then in an event.
  const isBare = /^(?:Back-off pulling image(?: "[^"]*")?)?$/.test(message);
  const answer = isBare ? newest(failures)?.message : message;
  const cause = answer === undefined ? 'pull-back-off' : isDenial(answer, image) ? 'denied-pull' : 'transient';
  return {
    ...problemIn(pod, `${status.name}/pull`, cause, subject, reason, answer ?? message),
    failures: countEvents(failures),
    image,
  };
}

function isDenial(answer: string, image: string): boolean {
  // The name of an image may hold any word.
  const words = answer.replace(/"[^"]*"|\S*\/\S*/g, '').replaceAll(image, '');
  return DENIAL.test(words) && !OUTAGE.test(words);
}

export type Cause =
  /** The image's name cannot be parsed. */
  | 'invalid-image'
  /** The registry says that the image does not exist, or that the pod may not pull it. */
  | 'denied-pull'
  /** The kubelet backs off from a pull, and does not say how the last one failed. */
  | 'pull-back-off'
  | 'crash'
  /** A ConfigMap, a Secret, a key or a ServiceAccount does not exist, or the container cannot be configured. */
  | 'missing-object'
  /** A volume names a key that its ConfigMap or Secret lacks. */
  | 'missing-mounted-key'
  /** Anything that may end by itself: no node, no volume, a quota, a registry that does not answer. */
  | 'transient';

/** One observation of a problem. */
export interface Observation {
  cause: Cause;
  /** How many attempts have failed, where the kubelet tells: pulls, mounts or restarts. */
  failures: number;
  /** When the pod was created. */
  createdAt: number;
  /** Set while a restarted container runs, and so may yet become ready. */
  isRunning?: boolean;
}
