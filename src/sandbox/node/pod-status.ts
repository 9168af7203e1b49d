import { formatDuration } from '../../base/duration.js';
import { timestamp } from '../../base/time.js';
import type {
  Container,
  ContainerState,
  ContainerStatus,
  PodCondition,
  PodSpec,
  PodStatus,
} from '../../generated/api/core/v1.js';
import { backOffAfter, isCrash, isPull, type Stage } from './back-off.js';
import { KUBELET } from './registration.js';
import type { Simulation } from './simulations.js';

export const UNSCHEDULABLE = '0/1 nodes are available (simulated)';

/** The status of a pod at a stage of its simulation, if it has one. A pod that is meant to end, as a Job's is, does so at once. */
export function podStatus(spec: PodSpec, podIP: string, simulation: (Simulation & Stage) | undefined): PodStatus {
  const now = timestamp();
  const ends = (spec.restartPolicy ?? 'Always') !== 'Always';
  const running: ContainerState = { running: { startedAt: now } };
  const completed: ContainerState = {
    terminated: { exitCode: 0, reason: 'Completed', startedAt: now, finishedAt: now },
  };
  const trouble =
    simulation && (!simulation.isOver || failsPod(simulation, spec)) ? troubleOf(simulation, spec, now) : undefined;
  const restartCount = simulation && isCrash(simulation.act) ? simulation.failures : 0;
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
      ...(container.image === simulation?.image &&
        (trouble ? { ...trouble.status, ready: false, started: false } : { restartCount })),
    })),
  };
}

/** The warning that a kubelet or a scheduler would give. */
export function warningOf({ act, image }: Simulation): { reason: string; message: string } | undefined {
  return {
    'image-pull-error': { reason: 'Failed', message: `Failed to pull image "${image}": not found (simulated)` },
    'registry-down': { reason: 'Failed', message: `Failed to pull image "${image}": i/o timeout (simulated)` },
    'crash-loop': { reason: 'BackOff', message: 'Back-off restarting failed container (simulated)' },
    'config-error': { reason: 'Failed', message: 'Error: a ConfigMap or Secret was not found (simulated)' },
    'never-ready': { reason: 'Unhealthy', message: 'Readiness probe failed (simulated)' },
    unschedulable: { reason: 'FailedScheduling', message: UNSCHEDULABLE },
    failure: undefined,
  }[act];
}

/** Whether the first exit is the end of the pod. */
function failsPod({ act, failures }: Simulation & Stage, { restartPolicy }: PodSpec): boolean {
  const isRestarted = restartPolicy === 'OnFailure' ? act !== 'failure' : restartPolicy !== 'Never';
  return isCrash(act) && failures > 0 && !isRestarted;
}

function troubleOf(
  simulation: Simulation & Stage,
  spec: PodSpec,
  now: string,
): { phase: PodStatus['phase']; status: Partial<ContainerStatus> } {
  const { act, image, failures, isFresh } = simulation;
  const { message } = warningOf(simulation) ?? {};
  if (isPull(act)) {
    const waiting = isFresh
      ? { reason: 'ErrImagePull', message }
      : { reason: 'ImagePullBackOff', message: `Back-off pulling image "${image}": ErrImagePull: ${message}` };
    return { phase: 'Pending', status: { state: { waiting } } };
  }
  if (act === 'config-error')
    return { phase: 'Pending', status: { state: { waiting: { reason: 'CreateContainerConfigError', message } } } };
  if (!isCrash(act)) return { phase: 'Running', status: {} };
  const error: ContainerState = { terminated: { exitCode: 1, reason: 'Error', startedAt: now, finishedAt: now } };
  if (failsPod(simulation, spec)) return { phase: 'Failed', status: { state: error } };
  const waiting = {
    reason: 'CrashLoopBackOff',
    message: `back-off ${formatDuration(backOffAfter(act, failures))} restarting failed container (simulated)`,
  };
  return { phase: 'Running', status: { state: { waiting }, lastState: error, restartCount: failures - 1 } };
}

function containerStatus({ name, image = '' }: Container, state: ContainerState): ContainerStatus {
  const running = state.running !== undefined;
  return { name, image, imageID: '', state, ready: running, started: running, restartCount: 0 };
}
