import type { DaemonSet, Deployment, ReplicaSet, StatefulSet } from '../../generated/api/apps/v1.js';
import type { Job } from '../../generated/api/batch/v1.js';
import type { PersistentVolumeClaim, Pod, Service } from '../../generated/api/core/v1.js';
import { groupKindOf, identityOf } from '../../objects/identity.js';
import { fieldAt } from '../../objects/object.js';
import type { LiveObject } from '../live.js';
import { isCustom } from '../order.js';

export interface Health {
  /** `failed` means that waiting longer will not help. */
  state: 'ready' | 'progressing' | 'failed';
  message?: string;
}

interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  observedGeneration?: number;
}

const READY: Health = { state: 'ready' };
const UNSEEN = progressing('its controller has not seen this version yet');

function progressing(message: string): Health {
  return { state: 'progressing', message };
}

function failed(cause: Pick<Condition, 'reason' | 'message'>): Health {
  return { state: 'failed', message: explain(cause) };
}

function explain({ reason, message }: Pick<Condition, 'reason' | 'message'>): string {
  return [reason, message].filter(Boolean).join(': ') || 'no reason given';
}

export function condition(object: unknown, type: string, status?: string): Condition | undefined {
  const conditions = fieldAt(object, 'status', 'conditions');
  const found = Array.isArray(conditions)
    ? (conditions as (Condition | null)[]).find((each) => each?.type === type)
    : undefined;
  return found && (status === undefined || found.status === status) ? found : undefined;
}

export function isStale(object: unknown, observed = fieldAt(object, 'status', 'observedGeneration')): boolean {
  return Number(observed ?? 0) < Number(fieldAt(object, 'metadata', 'generation'));
}

function counted(have: number, want: number, what: string): Health | undefined {
  return have < want ? progressing(`${have} of ${want} ${what}`) : undefined;
}

function leftOver(old: number): Health | undefined {
  return old > 0 ? progressing(`${old} old ${old === 1 ? 'pod is' : 'pods are'} still running`) : undefined;
}

function deployment(object: Deployment): Health {
  const { replicas: wanted = 1, paused } = object.spec ?? {};
  const { replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = object.status ?? {};
  if (paused) return { state: 'ready', message: 'paused' };
  if (wanted === 0 && object.metadata?.generation === 1) return READY;
  if (isStale(object)) return UNSEEN;
  const pending =
    counted(updatedReplicas, wanted, 'pods updated') ??
    leftOver(replicas - updatedReplicas) ??
    counted(availableReplicas, wanted, 'pods available');
  const stuck = condition(object, 'Progressing', 'False');
  return pending && stuck?.reason === 'ProgressDeadlineExceeded' ? failed(stuck) : (pending ?? READY);
}

function statefulSet(object: StatefulSet): Health {
  const { replicas: wanted = 1, updateStrategy, minReadySeconds } = object.spec ?? {};
  const { replicas = 0, readyReplicas = 0, availableReplicas = 0, updatedReplicas = 0 } = object.status ?? {};
  if (wanted === 0 && object.metadata?.generation === 1) return READY;
  if (isStale(object)) return UNSEEN;
  const toUpdate = updateStrategy?.type === 'OnDelete' ? 0 : wanted - (updateStrategy?.rollingUpdate?.partition ?? 0);
  return (
    counted(updatedReplicas, toUpdate, 'pods updated') ??
    counted(minReadySeconds ? availableReplicas : readyReplicas, wanted, 'pods ready') ??
    leftOver(replicas - wanted) ??
    READY
  );
}

function daemonSet(object: DaemonSet): Health {
  const { desiredNumberScheduled: wanted = 0, updatedNumberScheduled = 0, numberAvailable = 0 } = object.status ?? {};
  if (isStale(object)) return UNSEEN;
  const toUpdate = object.spec?.updateStrategy?.type === 'OnDelete' ? 0 : wanted;
  return (
    counted(updatedNumberScheduled, toUpdate, 'pods updated') ??
    counted(numberAvailable, wanted, 'pods available') ??
    READY
  );
}

function replicaSet(object: ReplicaSet): Health {
  return isStale(object)
    ? UNSEEN
    : (counted(object.status?.availableReplicas ?? 0, object.spec?.replicas ?? 1, 'pods available') ?? READY);
}

function job(object: Job): Health {
  const failure = condition(object, 'Failed', 'True');
  if (failure) return failed(failure);
  if (condition(object, 'Complete', 'True')) return READY;
  if (object.spec?.suspend) return { state: 'ready', message: 'suspended' };
  return progressing(`${object.status?.succeeded ?? 0} of ${object.spec?.completions ?? 1} pods completed`);
}

function pod(object: Pod): Health {
  const { phase = 'Pending', reason = 'the pod failed', message } = object.status ?? {};
  if (phase === 'Failed') return failed({ reason, message });
  return phase === 'Succeeded' || condition(object, 'Ready', 'True')
    ? READY
    : progressing(phase === 'Running' ? 'running, but not ready' : phase.toLowerCase());
}

function claim({ status }: PersistentVolumeClaim): Health {
  if (status?.phase === 'Lost') return failed({ message: 'its volume is gone' });
  return status?.phase === 'Bound' ? READY : progressing('no volume is bound');
}

function service({ spec, status }: Service): Health {
  return spec?.type === 'LoadBalancer' && !status?.loadBalancer?.ingress?.length
    ? progressing('the load balancer has no address')
    : READY;
}

function definition(object: unknown): Health {
  const clash = condition(object, 'NamesAccepted', 'False');
  if (clash) return failed(clash);
  return condition(object, 'Established', 'True') ? READY : progressing('not established');
}

/** The conventions of kstatus. A resource that reports nothing counts as ready, since nothing says that it ever will. */
function customResource(object: unknown): Health {
  const [ready, stalled, reconciling] = [
    condition(object, 'Ready'),
    condition(object, 'Stalled', 'True'),
    condition(object, 'Reconciling', 'True'),
  ];
  const observed =
    (ready ?? stalled ?? reconciling)?.observedGeneration ?? fieldAt(object, 'status', 'observedGeneration');
  if (typeof observed === 'number' && isStale(object, observed)) return UNSEEN;
  if (stalled) return failed(stalled);
  const pending = reconciling ?? (ready?.status === 'True' ? undefined : ready);
  return pending ? progressing(explain(pending)) : READY;
}

const RULES = new Map<string, (object: never) => Health>([
  ['Deployment.apps', deployment],
  ['StatefulSet.apps', statefulSet],
  ['DaemonSet.apps', daemonSet],
  ['ReplicaSet.apps', replicaSet],
  ['ReplicationController', replicaSet],
  ['Job.batch', job],
  ['Pod', pod],
  ['PersistentVolumeClaim', claim],
  ['Service', service],
  ['CustomResourceDefinition.apiextensions.k8s.io', definition],
]);

/** Judges an object by its own status. A kind with nothing to wait for is ready as soon as it exists. */
export function healthOf(object: LiveObject): Health {
  if (object.metadata.deletionTimestamp) return progressing('it is being deleted');
  const identity = identityOf(object);
  const rule = RULES.get(groupKindOf(identity)) ?? (isCustom(identity) ? customResource : undefined);
  return rule?.(object as never) ?? READY;
}
