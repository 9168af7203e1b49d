import type { Client } from '../../client/client.js';
import type { Live } from '../../client/live.js';
import { Binding, Event, PersistentVolumeClaim, Pod, type PodStatus } from '../../generated/api/core/v1.js';
import { timestamp } from '../../objects/time.js';
import { podStatus, UNSCHEDULABLE, warningOf } from './pod-status.js';
import { keepReconciled } from './reconcile.js';
import { AS_NODE, NODE_NAME } from './registration.js';
import { type Simulation, simulationFor } from './simulations.js';

const SELECTED_NODE = 'volume.kubernetes.io/selected-node';

/** Binds every pod to the node once its claims are bound, reports it started, and completes its deletion. */
export function runPods(client: Client): void {
  let started = 0;
  keepReconciled(client, Pod, async (pod) => {
    const { metadata, spec, status } = pod;
    if (!spec?.nodeName)
      return metadata.deletionTimestamp || spec?.schedulingGates?.length ? 'done' : schedule(client, pod);
    if (spec.nodeName !== NODE_NAME) return 'done';
    if (metadata.deletionTimestamp) {
      if (metadata.deletionGracePeriodSeconds)
        await client.delete(Pod, metadata, { gracePeriodSeconds: 0, preconditions: { uid: metadata.uid } });
    } else if (!status?.startTime) {
      const simulation = await simulationFor(client, pod);
      await report(client, pod, podStatus(spec, podAddress(++started), simulation), simulation);
    }
    return 'done';
  });
}

async function report(
  client: Client,
  { metadata }: Live<Pod>,
  status: PodStatus,
  simulation: Simulation | undefined,
): Promise<void> {
  const { name, namespace, uid } = metadata;
  const warning = simulation && warningOf(simulation);
  const involvedObject = { apiVersion: 'v1', kind: 'Pod', name, namespace, uid };
  if (warning)
    await client.apply(
      Event({
        metadata: { name: uid, namespace },
        involvedObject,
        type: 'Warning',
        lastTimestamp: timestamp(),
        ...warning,
      }),
      AS_NODE,
    );
  await client.patch(Pod, metadata, { metadata: { uid }, status }, { ...AS_NODE, subresource: 'status' });
}

async function schedule(client: Client, pod: Live<Pod>): Promise<'again' | 'done'> {
  const { metadata, spec, status } = pod;
  const simulation = await simulationFor(client, pod);
  if (simulation?.act === 'unschedulable') {
    const conditions: PodStatus['conditions'] = [
      { type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message: UNSCHEDULABLE },
    ];
    if (!status.conditions) await report(client, pod, { conditions }, simulation);
    return 'done';
  }
  const { name, namespace, uid } = metadata;
  const claims = (spec?.volumes ?? []).flatMap(
    (volume) => volume.persistentVolumeClaim?.claimName ?? (volume.ephemeral ? `${name}-${volume.name}` : []),
  );
  const bound = await Promise.all(claims.map((claim) => requestVolume(client, claim, namespace)));
  if (bound.includes(false)) return 'again';
  await client.createSubresource(
    Pod,
    metadata,
    'binding',
    Binding({ metadata: { name, uid }, target: { kind: 'Node', name: NODE_NAME } }),
  );
  return 'done';
}

/** Tells a claim that waits for its first consumer that one has come, and says whether it is bound. */
async function requestVolume(client: Client, name: string, namespace: string | undefined): Promise<boolean> {
  const claim = await client.find(PersistentVolumeClaim, { name, namespace });
  if (claim?.status?.phase === 'Bound') return true;
  if (claim && !claim.metadata.annotations?.[SELECTED_NODE]) {
    await client.patch(
      PersistentVolumeClaim,
      claim.metadata,
      { metadata: { annotations: { [SELECTED_NODE]: NODE_NAME } } },
      AS_NODE,
    );
  }
  return false;
}

/** From 198.18.0.0/16, which is set aside for tests and routed nowhere. */
function podAddress(serial: number): string {
  return `198.18.${(serial >> 8) & 0xff}.${serial & 0xff}`;
}
