/** Looks behind a workload's status, at its pods and events, for why it is not ready. */

import { setMaxListeners } from 'node:events';
import { ApiError, ignoreStatus } from '../../client/api-error.js';
import type { Live } from '../../client/live.js';
import { ReplicaSet } from '../../generated/api/apps/v1.js';
import { Event, Pod } from '../../generated/api/core/v1.js';
import { fieldAt, isFields } from '../../objects/object.js';
import { controllerOf } from '../../objects/owner.js';
import { podTemplateOf } from '../../objects/pod-spec.js';
import { Informer } from '../../runtime/informer.js';
import { condition, isStale } from '../kinds/conditions.js';
import { isJob } from '../kinds/job.js';
import { countEvents, missingObject, type PodProblem, problemsOf, timeOf } from '../kinds/pod.js';
import type { LiveObject } from '../model/live.js';
import { FIELD_MANAGER } from '../model/names.js';
import type { Session } from '../session/session.js';
import type { Activity } from './activity.js';
import { type History, isExhausted, recordObservation } from './patience.js';

/** They serve only to explain a failure, so one that RBAC forbids just stays empty. */
interface Informers {
  /** By the UID of their controller. */
  pods: Informer<Pod>;
  replicaSets: Informer<ReplicaSet>;
  /** By the UID of their `involvedObject`. */
  warnings: Informer<Event>;
}

export interface Diagnosis {
  message: string;
  problem: PodProblem;
  /** Whether the problem will not end by itself, so that only another change in this run could fix it. */
  isStuck: boolean;
}

const LOG_LINES = 20;
const MOST_EVENTS = 5;
const LOG_TIMEOUT = 5000;

export class Diagnoser {
  readonly #session: Session;
  readonly #activity: Activity;
  readonly #informers = new Map<string, Informers>();
  /** By the id of their problem. */
  readonly #histories = new Map<string, History>();
  readonly #closing = new AbortController();

  constructor(session: Session, activity: Activity) {
    this.#session = session;
    this.#activity = activity;
    setMaxListeners(0, this.#closing.signal);
  }

  /** The worst problem of a workload's pods, if they have any. */
  async examine(object: LiveObject): Promise<Diagnosis | undefined> {
    const problems = await this.#problemsOf(object);
    const { startedAt: runStartedAt, lastChangeAt } = this.#activity;
    const clock = { now: Date.now(), runStartedAt, lastChangeAt };
    const exhausted = problems.filter((problem) => {
      const history = recordObservation(this.#histories.get(problem.id), problem, clock);
      this.#histories.set(problem.id, history);
      // A Job's own backoffLimit decides how often its pods may crash.
      return isExhausted(history, clock.now) && !(isJob(object) && problem.cause === 'crash');
    });
    const [worst] = exhausted;
    const problem = worst ?? problems.find(({ isRoutine }) => !isRoutine) ?? problems[0];
    const isStuck = worst !== undefined && !(await this.#isEnding(object, worst));
    return problem && { message: this.#session.secrets.message(problem.message), problem, isStuck };
  }

  /** The last lines of the log of the container that has a problem, if that container has run. */
  async logOf({ pod, log }: Pick<PodProblem, 'pod' | 'log'>): Promise<string[]> {
    return (pod && log ? await this.#readLog(pod, log) : []).map((line) => this.#session.secrets.message(line));
  }

  /** The pod and container at fault, the warning events, and the last lines of the log. */
  async explain(object: LiveObject): Promise<string[]> {
    const problem = (await this.examine(object))?.problem;
    const pod =
      problem?.pod ??
      (await this.#podsOf(object)).find(
        (each) => !condition(each, 'Ready', 'True') && each.status?.phase !== 'Succeeded',
      );
    const { warnings } = this.#informersOf(object);
    const uids = new Set(
      [object, ...(await this.#replicaSetsOf(object)), ...(pod ? [pod] : [])].map(({ metadata }) => metadata.uid),
    );
    const events = (await Promise.all([...uids].map((uid) => warnings.byIndex(uid))))
      .flat()
      .toSorted((a, b) => timeOf(a).localeCompare(timeOf(b)));
    const unready = pod?.status?.containerStatuses?.find(({ ready, state }) => !ready && state?.running);
    const log = problem?.log ?? (unready && { container: unready.name, previous: false });
    const container = unready ? `, container ${unready.name}` : '';
    const summary = problem?.message ?? (pod && `pod ${pod.metadata.name}${container} is not ready`);
    const lines = [
      ...(summary === undefined ? [] : [summary]),
      ...[...new Set(events.map(({ reason, message }) => `event ${reason}: ${message}`))].slice(-MOST_EVENTS),
    ];
    return [...lines.map((line) => this.#session.secrets.message(line)), ...(await this.logOf({ pod, log }))];
  }

  close(): void {
    this.#closing.abort();
  }

  async #problemsOf(object: LiveObject): Promise<PodProblem[]> {
    // Until its controller has observed this generation, the pods are those of the last one.
    if (!podTemplateOf(object) || (object.kind !== 'Pod' && !isJob(object) && isStale(object))) return [];
    const { warnings } = this.#informersOf(object);
    const pods = await this.#podsOf(object);
    const problems = await Promise.all(
      pods.map(async (pod) => problemsOf(pod, await warnings.byIndex(pod.metadata.uid))),
    );
    return [...problems, creationProblem(object, pods, await warnings.byIndex(object.metadata.uid)) ?? []].flat();
  }

  /**
   * Whether a problem is about to end. A pod's status lags: the missing object may exist by now, and the kubelet reports
   * nothing while it pulls an image.
   */
  async #isEnding({ metadata: { namespace } }: LiveObject, problem: PodProblem): Promise<boolean> {
    const { client, limit } = this.#session;
    const { id, pod, missing, image, failures } = problem;
    let isEnding = false;
    if (missing) {
      const read = (): Promise<unknown> =>
        client.find({ apiVersion: 'v1', kind: missing.kind }, { name: missing.name, namespace });
      isEnding = (await limit(read).catch(ignoreStatus(403))) !== undefined;
    } else if (pod && image !== undefined) {
      const fieldSelector = `involvedObject.uid=${pod.metadata.uid},reason=Pulling`;
      const pulls = await limit(() => client.list(Event, { namespace, fieldSelector })).catch(ignoreStatus(403));
      isEnding = countEvents(pulls ?? [], image) > failures;
    }
    // Restart the grace period, which also limits the rate of these requests.
    const history = this.#histories.get(id);
    if (isEnding && history) this.#histories.set(id, { ...history, since: Date.now(), excused: failures });
    return isEnding;
  }

  /** The pods of a workload's current revision, newest first. An old pod that crashes may be what the update fixes. */
  async #podsOf(object: LiveObject): Promise<Live<Pod>[]> {
    if (Pod.is(object)) return [object as Live<Pod>];
    if (!podTemplateOf(object)) return [];
    const { pods } = this.#informersOf(object);
    const owners = [object, ...(await this.#replicaSetsOf(object))];
    const owned = (await Promise.all(owners.map(({ metadata }) => pods.byIndex(metadata.uid)))).flat();
    const selector = fieldAt(object, 'spec', 'selector', 'matchLabels');
    // Pods that match the selector and have no controller: the workload's controller is about to adopt them.
    const orphans = isFields(selector)
      ? (await pods.byIndex('')).filter(({ metadata }) =>
          Object.entries(selector).every(([name, value]) => metadata.labels?.[name] === value),
        )
      : [];
    const versions = [
      ['controller-revision-hash', fieldAt(object, 'status', 'updateRevision')],
      ['pod-template-generation', object.metadata.annotations?.['deprecated.daemonset.template.generation']],
    ] as const;
    return [...owned, ...orphans]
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
    return (await this.#informersOf(object).replicaSets.byIndex(object.metadata.uid)).filter(
      // Under `Recreate`, the revision names the old ReplicaSet until its pods are gone.
      (set) => revisionOf(set) === revisionOf(object) && set.spec?.replicas !== 0,
    );
  }

  async #readLog({ metadata }: Live<Pod>, log: { container: string; previous: boolean }): Promise<string[]> {
    try {
      const signal = AbortSignal.timeout(LOG_TIMEOUT);
      const text = (await this.#session.client.logs(metadata, { ...log, tailLines: LOG_LINES, signal })).trimEnd();
      const lines = text.split('\n').map((line) => `  ${line.slice(0, 2000)}`);
      return text === '' ? [] : [`the last log lines of ${log.container}:`, ...lines];
    } catch (error) {
      return [`its log could not be read${error instanceof ApiError ? `: ${error.message}` : ''}`];
    }
  }

  #informersOf({ metadata: { namespace = 'default' } }: LiveObject): Informers {
    const { client } = this.#session;
    const options = { namespace, signal: this.#closing.signal };
    const indexBy = (object: unknown): string => controllerOf(object)?.uid ?? '';
    const informers = this.#informers.get(namespace) ?? {
      pods: new Informer(client, Pod, { ...options, indexBy }),
      replicaSets: new Informer(client, ReplicaSet, { ...options, indexBy }),
      warnings: new Informer(client, Event, {
        ...options,
        fieldSelector: 'type=Warning',
        indexBy: ({ involvedObject }) => involvedObject.uid ?? '',
      }),
    };
    this.#informers.set(namespace, informers);
    return informers;
  }
}

/** Pods that cannot even be created, as under a ResourceQuota. Each new pod restarts the grace period. */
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
  if (!cause) return undefined;
  const missing = missingObject(cause.message);
  // Controllers create the default ServiceAccount, and compute a new ResourceQuota's status, a moment after these are needed.
  const isRoutine = missing?.name === 'default' || (cause.message?.includes('status unknown for quota') ?? false);
  return {
    id: `${object.metadata.uid}/create/${pods.length}`,
    cause: missing && !isRoutine ? 'missing-object' : 'transient',
    failures: 0,
    createdAt: Date.parse(object.metadata.creationTimestamp),
    message: `${cause.reason}: ${cause.message}`,
    missing,
    isRoutine,
  };
}
