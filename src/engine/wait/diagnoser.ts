/** Looks behind a workload's status, at its pods and events, for why it is not ready. */

import { setMaxListeners } from 'node:events';
import { ApiError, ignoreStatus } from '../../client/api-error.js';
import type { Live } from '../../client/live.js';
import { ReplicaSet } from '../../generated/api/apps/v1.js';
import { Event, Pod } from '../../generated/api/core/v1.js';
import { fieldAt, isFields } from '../../objects/object.js';
import { podTemplateOf } from '../../objects/pod-spec.js';
import { isJob } from '../jobs.js';
import type { LiveObject } from '../live.js';
import { FIELD_MANAGER, type Session } from '../session.js';
import { Mirror } from './mirror.js';
import { condition, isStale } from './conditions.js';
import { SLOW_GRACE, type PodProblem, problemOf } from './pod-problem.js';

interface Mirrors {
  /** By the UID of their controller. */
  pods: Mirror<Pod>;
  replicaSets: Mirror<ReplicaSet>;
  /** By the UID of their subject. */
  warnings: Mirror<Event>;
}

export interface Diagnosis {
  message: string;
  /** Whether waiting longer will not help. */
  isFinal: boolean;
}

const LOG_LINES = 20;
const MOST_EVENTS = 5;
const LOG_TIMEOUT = 5000;
/** What the cluster autoscaler and Karpenter say of a pod for which a node is on its way. */
const NODE_COMING = new Set(['TriggeredScaleUp', 'Nominated']);

export class Diagnoser {
  readonly #session: Session;
  readonly #mirrors = new Map<string, Mirrors>();
  readonly #firstSeen = new Map<string, number>();
  readonly #closing = new AbortController();

  constructor(session: Session) {
    this.#session = session;
    setMaxListeners(0, this.#closing.signal);
  }

  async examine(object: LiveObject): Promise<Diagnosis | undefined> {
    const problem = await this.#worstProblem(object);
    if (!problem) return undefined;
    // How often its pods may crash is for a Job's own backoffLimit to say.
    const isFinal =
      this.#remaining(problem) <= 0 && !(isJob(object) && problem.log) && !(await this.#expectsNode(problem));
    return { message: this.#session.secrets.message(problem.message), isFinal };
  }

  /** The pod and container at fault, the warning events, and the last lines of the log. */
  async explain(object: LiveObject): Promise<string[]> {
    const problem = await this.#worstProblem(object);
    const pod =
      problem?.pod ??
      (await this.#podsOf(object)).find(
        (each) => !condition(each, 'Ready', 'True') && each.status?.phase !== 'Succeeded',
      );
    const { warnings } = this.#mirrorsOf(object);
    const subjects = new Set(
      [object, ...(await this.#replicaSetsOf(object)), ...(pod ? [pod] : [])].map(({ metadata }) => metadata.uid),
    );
    const events = (await Promise.all([...subjects].map((uid) => warnings.group(uid))))
      .flat()
      .toSorted((a, b) => timeOf(a).localeCompare(timeOf(b)));
    const unready = pod?.status?.containerStatuses?.find(({ ready, state }) => !ready && state?.running);
    const log = problem?.log ?? (unready && { container: unready.name, previous: false });
    const lines = [
      ...(problem
        ? [problem.message]
        : pod
          ? [`pod ${pod.metadata.name}${unready ? `, container ${unready.name}` : ''} is not ready`]
          : []),
      ...[...new Set(events.map(({ reason, message }) => `event ${reason}: ${message}`))].slice(-MOST_EVENTS),
      ...(pod && log ? await this.#readLog(pod, log) : []),
    ];
    return lines.map((line) => this.#session.secrets.message(line));
  }

  close(): void {
    this.#closing.abort();
  }

  async #worstProblem(object: LiveObject): Promise<PodProblem | undefined> {
    // Until its controller has seen this version, the pods are those of the last one.
    if (!podTemplateOf(object) || (object.kind !== 'Pod' && !isJob(object) && isStale(object))) return undefined;
    const { warnings } = this.#mirrorsOf(object);
    const pods = await this.#podsOf(object);
    const problems = await Promise.all(pods.map(async (pod) => problemOf(pod, await warnings.group(pod.metadata.uid))));
    const ranked = [...problems, creationProblem(object, pods, await warnings.group(object.metadata.uid))]
      .filter((problem) => problem !== undefined)
      .map((problem) => ({ problem, remaining: Math.min(this.#remaining(problem), Number.MAX_SAFE_INTEGER) }));
    return ranked.toSorted((a, b) => a.remaining - b.remaining)[0]?.problem;
  }

  #remaining({ id, grace }: PodProblem): number {
    const since = this.#firstSeen.get(id) ?? Date.now();
    this.#firstSeen.set(id, since);
    return since + grace - Date.now();
  }

  async #expectsNode({ id, pod, needsNode }: PodProblem): Promise<boolean> {
    if (!needsNode || !pod) return false;
    const { namespace, uid } = pod.metadata;
    const events = await this.#session.client
      .list(Event, { namespace, fieldSelector: `involvedObject.uid=${uid}` })
      .catch(ignoreStatus(403));
    const isComing = events?.some(({ reason = '' }) => NODE_COMING.has(reason)) ?? false;
    if (isComing) this.#firstSeen.set(id, Infinity);
    return isComing;
  }

  /** The pods of a workload's present version, the newest first. An old pod that crashes may be what the update mends. */
  async #podsOf(object: LiveObject): Promise<Live<Pod>[]> {
    if (Pod.is(object)) return [object as Live<Pod>];
    if (!podTemplateOf(object)) return [];
    const { pods } = this.#mirrorsOf(object);
    const owners = [object, ...(await this.#replicaSetsOf(object))];
    const owned = (await Promise.all(owners.map(({ metadata }) => pods.group(metadata.uid)))).flat();
    const selector = fieldAt(object, 'spec', 'selector', 'matchLabels');
    // Its controller is about to adopt these.
    const strays = isFields(selector)
      ? (await pods.group('')).filter(({ metadata }) =>
          Object.entries(selector).every(([name, value]) => metadata.labels?.[name] === value),
        )
      : [];
    const versions = [
      ['controller-revision-hash', fieldAt(object, 'status', 'updateRevision')],
      ['pod-template-generation', object.metadata.annotations?.['deprecated.daemonset.template.generation']],
    ] as const;
    return [...owned, ...strays]
      .filter(
        ({ metadata: { labels, deletionTimestamp } }) =>
          !deletionTimestamp &&
          versions.every(([label, version]) => version === undefined || (labels?.[label] ?? version) === version),
      )
      .toSorted((a, b) => b.metadata.creationTimestamp.localeCompare(a.metadata.creationTimestamp));
  }

  async #replicaSetsOf(object: LiveObject): Promise<Live<ReplicaSet>[]> {
    if (object.kind !== 'Deployment') return [];
    const revisionOf = ({ metadata }: Pick<ReplicaSet, 'metadata'>): string | undefined =>
      metadata?.annotations?.['deployment.kubernetes.io/revision'];
    return (await this.#mirrorsOf(object).replicaSets.group(object.metadata.uid)).filter(
      (set) => revisionOf(set) === revisionOf(object),
    );
  }

  async #readLog({ metadata }: Live<Pod>, log: { container: string; previous: boolean }): Promise<string[]> {
    try {
      const text = await this.#session.client.logs(metadata, {
        ...log,
        tailLines: LOG_LINES,
        signal: AbortSignal.timeout(LOG_TIMEOUT),
      });
      return text.trim() === ''
        ? []
        : [
            `the last log lines of ${log.container}:`,
            ...text
              .trimEnd()
              .split('\n')
              .map((line) => `  ${line.slice(0, 2000)}`),
          ];
    } catch (error) {
      return [`its log could not be read${error instanceof ApiError ? `: ${error.message}` : ''}`];
    }
  }

  #mirrorsOf({ metadata: { namespace = 'default' } }: LiveObject): Mirrors {
    const { client } = this.#session;
    const options = { namespace, signal: this.#closing.signal };
    const controllerOf = ({ metadata }: Pick<Pod, 'metadata'>): string => metadata?.ownerReferences?.[0]?.uid ?? '';
    const mirrors = this.#mirrors.get(namespace) ?? {
      pods: new Mirror(client, Pod, options, controllerOf),
      replicaSets: new Mirror(client, ReplicaSet, options, controllerOf),
      warnings: new Mirror(
        client,
        Event,
        { ...options, fieldSelector: 'type=Warning' },
        ({ involvedObject }) => involvedObject.uid ?? '',
      ),
    };
    this.#mirrors.set(namespace, mirrors);
    return mirrors;
  }
}

function timeOf({ series, lastTimestamp, eventTime, metadata }: Event): string {
  return series?.lastObservedTime ?? lastTimestamp ?? eventTime ?? metadata?.creationTimestamp ?? '';
}

/** Pods that cannot even be created, as under a quota. Each pod that does come starts the grace anew. */
function creationProblem(
  object: LiveObject,
  pods: readonly Live<Pod>[],
  warnings: readonly Event[],
): PodProblem | undefined {
  const applied = object.metadata.managedFields?.find(({ manager }) => manager === FIELD_MANAGER)?.time ?? '';
  const isIdle =
    pods.length < Number(fieldAt(object, 'spec', 'replicas') ?? Infinity) &&
    pods.every((pod) => condition(pod, 'Ready', 'True'));
  const lacksPods = isIdle && (!isJob(object) || pods.length === 0);
  const cause =
    condition(object, 'ReplicaFailure', 'True') ??
    (lacksPods ? warnings.findLast((event) => event.reason === 'FailedCreate' && timeOf(event) >= applied) : undefined);
  return (
    cause && {
      id: `${object.metadata.uid}/create/${pods.length}`,
      grace: SLOW_GRACE,
      message: `${cause.reason}: ${cause.message}`,
    }
  );
}
