import type {
  Container,
  ContainerState,
  ContainerStatus,
  PodCondition,
  PodSpec,
  PodStatus,
} from '../../generated/api/core/v1.js';
import { timestamp } from '../../objects/time.js';
import { KUBELET } from './registration.js';
import type { Simulation } from './simulations.js';

export const UNSCHEDULABLE = '0/1 nodes are available (simulated)';

/** The status of a pod that has just started. One that is meant to end, as a Job's is, has already done so. */
export function podStatus(spec: PodSpec, podIP: string, simulation: Simulation | undefined): PodStatus {
  const now = timestamp();
  const ends = (spec.restartPolicy ?? 'Always') !== 'Always';
  const running: ContainerState = { running: { startedAt: now } };
  const completed: ContainerState = {
    terminated: { exitCode: 0, reason: 'Completed', startedAt: now, finishedAt: now },
  };
  const trouble = simulation && troubleOf(simulation, ends, now);
  const phase = trouble?.phase ?? (ends ? 'Succeeded' : 'Running');
  const condition = (type: string, holds: boolean): PodCondition => ({
    type,
    status: holds ? 'True' : 'False',
    lastTransitionTime: now,
  });
  return {
    phase,
    startTime: now,
    hostIP: KUBELET.host,
    podIP,
    podIPs: [{ ip: podIP }],
    conditions: [
      ...['PodScheduled', 'Initialized', ...(spec.readinessGates ?? []).map(({ conditionType }) => conditionType)].map(
        (type) => condition(type, true),
      ),
      ...['ContainersReady', 'Ready'].map((type) => condition(type, !ends && !trouble)),
    ],
    initContainerStatuses: spec.initContainers?.map((container) =>
      containerStatus(container, container.restartPolicy === 'Always' && !ends ? running : completed),
    ),
    containerStatuses: spec.containers.map((container) => ({
      ...containerStatus(container, phase === 'Succeeded' || phase === 'Failed' ? completed : running),
      ...(trouble && container.image === simulation.image && { ...trouble.status, ready: false, started: false }),
    })),
  };
}

/** The warning that a kubelet or a scheduler would give. */
export function warningOf({ act, image }: Simulation): { reason: string; message: string } | undefined {
  return {
    'image-pull-error': { reason: 'Failed', message: `Failed to pull image "${image}": not found (simulated)` },
    'crash-loop': { reason: 'BackOff', message: 'Back-off restarting failed container (simulated)' },
    'config-error': { reason: 'Failed', message: 'Error: a ConfigMap or Secret was not found (simulated)' },
    'never-ready': { reason: 'Unhealthy', message: 'Readiness probe failed (simulated)' },
    unschedulable: { reason: 'FailedScheduling', message: UNSCHEDULABLE },
    failure: undefined,
  }[act];
}

function troubleOf(
  simulation: Simulation,
  ends: boolean,
  now: string,
): { phase: PodStatus['phase']; status: Partial<ContainerStatus> } {
  const { act } = simulation;
  const error: ContainerState = { terminated: { exitCode: 1, reason: 'Error', startedAt: now, finishedAt: now } };
  const waiting = (reason: string): ContainerState => ({
    waiting: { reason, message: warningOf(simulation)?.message },
  });
  if (act === 'image-pull-error') return { phase: 'Pending', status: { state: waiting('ImagePullBackOff') } };
  if (act === 'config-error') return { phase: 'Pending', status: { state: waiting('CreateContainerConfigError') } };
  if (act === 'never-ready') return { phase: 'Running', status: {} };
  return ends
    ? { phase: 'Failed', status: { state: error } }
    : { phase: 'Running', status: { state: waiting('CrashLoopBackOff'), lastState: error, restartCount: 3 } };
}

function containerStatus({ name, image = '' }: Container, state: ContainerState): ContainerStatus {
  const running = state.running !== undefined;
  return { name, image, imageID: '', state, ready: running, started: running, restartCount: 0 };
}
