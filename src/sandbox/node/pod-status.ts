import type { Container, ContainerState, ContainerStatus, PodSpec, PodStatus } from '../../generated/api/core/v1.js';
import { timestamp } from '../../objects/time.js';
import { KUBELET } from './registration.js';

/** The status of a pod that has just started. One that is meant to end, as a Job's is, has already succeeded. */
export function podStatus(spec: PodSpec, podIP: string): PodStatus {
  const now = timestamp();
  const ends = (spec.restartPolicy ?? 'Always') !== 'Always';
  const running: ContainerState = { running: { startedAt: now } };
  const completed: ContainerState = {
    terminated: { exitCode: 0, reason: 'Completed', startedAt: now, finishedAt: now },
  };
  const gates = (spec.readinessGates ?? []).map(({ conditionType }) => conditionType);
  return {
    phase: ends ? 'Succeeded' : 'Running',
    startTime: now,
    hostIP: KUBELET.host,
    podIP,
    podIPs: [{ ip: podIP }],
    conditions: [
      ...['PodScheduled', 'Initialized', ...gates].map((type) => ({
        type,
        status: 'True' as const,
        lastTransitionTime: now,
      })),
      ...['ContainersReady', 'Ready'].map((type) => ({
        type,
        status: ends ? ('False' as const) : ('True' as const),
        lastTransitionTime: now,
      })),
    ],
    initContainerStatuses: spec.initContainers?.map((container) =>
      containerStatus(container, container.restartPolicy === 'Always' && !ends ? running : completed),
    ),
    containerStatuses: spec.containers.map((container) => containerStatus(container, ends ? completed : running)),
  };
}

function containerStatus({ name, image = '' }: Container, state: ContainerState): ContainerStatus {
  const running = state.running !== undefined;
  return { name, image, imageID: '', state, ready: running, started: running, restartCount: 0 };
}
