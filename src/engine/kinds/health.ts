import type { DaemonSet, Deployment, ReplicaSet, StatefulSet } from '../../generated/api/apps/v1.js';
import type { Job } from '../../generated/api/batch/v1.js';
import type { PersistentVolumeClaim, Pod, Service } from '../../generated/api/core/v1.js';
import { groupKindOf, identityOf } from '../../objects/identity.js';
import { isCustom, type LiveObject } from '../model/live.js';
import { condition, failed, type Health, isStale, progressing, READY, UNSEEN } from './conditions.js';
import { customHealth } from './custom-health.js';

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

function pvc({ status }: PersistentVolumeClaim): Health {
  if (status?.phase === 'Lost') return failed({ message: 'its volume is gone' });
  return status?.phase === 'Bound' ? READY : progressing('no volume is bound');
}

function service({ spec, status }: Service): Health {
  return spec?.type === 'LoadBalancer' && !status?.loadBalancer?.ingress?.length
    ? progressing('the load balancer has no address')
    : READY;
}

function crd(object: unknown): Health {
  const clash = condition(object, 'NamesAccepted', 'False');
  if (clash) return failed(clash);
  return condition(object, 'Established', 'True') ? READY : progressing('not established');
}

const RULES = new Map<string, (object: never) => Health>([
  ['Deployment.apps', deployment],
  ['StatefulSet.apps', statefulSet],
  ['DaemonSet.apps', daemonSet],
  ['ReplicaSet.apps', replicaSet],
  ['ReplicationController', replicaSet],
  ['Job.batch', job],
  ['Pod', pod],
  ['PersistentVolumeClaim', pvc],
  ['Service', service],
  ['CustomResourceDefinition.apiextensions.k8s.io', crd],
]);

/** An object's health, from its own status. A kind with no rule is ready as soon as it exists. */
export function healthOf(object: LiveObject): Health {
  if (object.metadata.deletionTimestamp) return progressing('it is being deleted');
  const identity = identityOf(object);
  const rule = RULES.get(groupKindOf(identity)) ?? (isCustom(identity) ? customHealth : undefined);
  return rule?.(object as never) ?? READY;
}
