import { setTimeout as sleep } from 'node:timers/promises';
import { timestamp } from '../../base/time.js';
import { ignoreStatus } from '../../client/api-error.js';
import type { Client } from '../../client/client.js';
import type { Live } from '../../client/live.js';
import { Binding, Event, PersistentVolumeClaim, Pod, type PodStatus } from '../../generated/api/core/v1.js';
import { stageAt } from './back-off.js';
import { podStatus, UNSCHEDULABLE, warningOf } from './pod-status.js';
import { keepReconciled, RETRY_DELAY } from './reconcile.js';
import { AS_NODE, NODE_NAME } from './registration.js';
import { type Simulation, simulationFor } from './simulations.js';

const SELECTED_NODE = 'volume.kubernetes.io/selected-node';

/** Binds every pod to the node once its PVCs are bound, reports it started, and completes its deletion. */
export function runPods(client: Client): void {
  let started = 0;
  const simulating = new Set<string>();
  keepReconciled(client, Pod, async (pod) => {
    const { metadata, spec, status } = pod;
    if (!spec?.nodeName)
      return metadata.deletionTimestamp || spec?.schedulingGates?.length ? 'done' : schedule(client, pod);
    if (spec.nodeName !== NODE_NAME) return 'done';
    if (metadata.deletionTimestamp) {
      if (metadata.deletionGracePeriodSeconds)
        await client.delete(Pod, metadata, { gracePeriodSeconds: 0, preconditions: { uid: metadata.uid } });
    } else if (!status?.startTime && !simulating.has(metadata.uid)) {
      const simulation = await simulationFor(client, pod);
      const podIP = podAddress(++started);
      if (simulation && simulation.act !== 'unschedulable') {
        simulating.add(metadata.uid);
        void simulate(client, pod, podIP, simulation).finally(() => simulating.delete(metadata.uid));
      } else await report(client, pod, podStatus(spec, podIP, undefined));
    }
    return 'done';
  });
}

/** Reports each stage of a simulation when the kubelet would, until the pod works, has ended or is gone. */
async function simulate(client: Client, pod: Live<Pod>, podIP: string, simulation: Simulation): Promise<void> {
  const [began, startTime] = [Date.now(), timestamp()];
  for (;;) {
    const stage = stageAt(simulation, Date.now() - began);
    try {
      const current = await client.find(Pod, pod.metadata);
      if (!current?.spec || current.metadata.uid !== pod.metadata.uid) return;
      const status = podStatus(current.spec, podIP, { ...simulation, ...stage });
      if (!stage.isOver) await warn(client, pod, simulation, stage.failures);
      await report(client, pod, { ...status, startTime });
      if (stage.isOver || status.phase === 'Failed') return;
      await sleep(began + stage.until - Date.now());
    } catch {
      await sleep(RETRY_DELAY);
    }
  }
}

async function warn(client: Client, { metadata }: Live<Pod>, simulation: Simulation, count: number): Promise<void> {
  const { name, namespace, uid } = metadata;
  const warning = warningOf(simulation);
  if (!warning) return;
  const involvedObject = { apiVersion: 'v1', kind: 'Pod', name, namespace, uid };
  const fields = { involvedObject, type: 'Warning', count, lastTimestamp: timestamp(), ...warning };
  // A terminating namespace refuses new events with a 403.
  await client.apply(Event({ metadata: { name: uid, namespace }, ...fields }), AS_NODE).catch(ignoreStatus(403));
}

async function report(client: Client, { metadata }: Live<Pod>, status: PodStatus): Promise<void> {
  await client.patch(Pod, metadata, { metadata: { uid: metadata.uid }, status }, { ...AS_NODE, subresource: 'status' });
}

async function schedule(client: Client, pod: Live<Pod>): Promise<'again' | 'done'> {
  const { metadata, spec, status } = pod;
  const simulation = await simulationFor(client, pod);
  const age = Date.now() - Date.parse(metadata.creationTimestamp);
  if (simulation?.act === 'unschedulable' && !stageAt(simulation, age).isOver) {
    const conditions: PodStatus['conditions'] = [
      { type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message: UNSCHEDULABLE },
    ];
    if (!status.conditions) {
      await warn(client, pod, simulation, 1);
      await report(client, pod, { conditions });
    }
    return simulation.times === undefined ? 'done' : 'again';
  }
  const { name, namespace, uid } = metadata;
  const pvcs = (spec?.volumes ?? []).flatMap(
    (volume) => volume.persistentVolumeClaim?.claimName ?? (volume.ephemeral ? `${name}-${volume.name}` : []),
  );
  const bound = await Promise.all(pvcs.map((pvc) => requestVolume(client, pvc, namespace)));
  if (bound.includes(false)) return 'again';
  await client.createSubresource(
    Pod,
    metadata,
    'binding',
    Binding({ metadata: { name, uid }, target: { kind: 'Node', name: NODE_NAME } }),
  );
  return 'done';
}

/** Sets `selected-node` on a `WaitForFirstConsumer` PVC, as the scheduler does, and says whether the PVC is bound. */
async function requestVolume(client: Client, name: string, namespace: string | undefined): Promise<boolean> {
  const pvc = await client.find(PersistentVolumeClaim, { name, namespace });
  if (pvc?.status?.phase === 'Bound') return true;
  if (pvc && !pvc.metadata.annotations?.[SELECTED_NODE]) {
    await client.patch(
      PersistentVolumeClaim,
      pvc.metadata,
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
