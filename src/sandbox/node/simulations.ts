import type { Client } from '../../client/client.js';
import { ConfigMap, type Pod } from '../../generated/api/core/v1.js';

const ACTS = [
  'image-pull-error',
  'registry-down',
  'crash-loop',
  'config-error',
  'failure',
  'unschedulable',
  'never-ready',
] as const;

/** A pod problem for the node to simulate. */
export interface Simulation {
  /** `failure` makes a pod exit with an error, as a failed Job's does. */
  act: (typeof ACTS)[number];
  /** The image whose containers have the problem, with its tag. */
  image: string;
  /** The log of those containers. */
  log?: string;
  /** How many attempts fail before the pod works. By default, all. */
  times?: number;
}

const RULES = { name: 'sandbox-simulations', namespace: 'kube-system' };

/** Replaces the simulations that apply to pods from now on. */
export async function setSimulations(client: Client, simulations: readonly Simulation[]): Promise<void> {
  await client.apply(ConfigMap({ metadata: RULES, data: { simulations: JSON.stringify(simulations) } }));
}

/** What a pod's annotations, or a simulation for one of its images, ask for. An annotation applies to its first container. */
export async function simulationFor(client: Client, { metadata, spec }: Pod): Promise<Simulation | undefined> {
  const annotations = metadata?.annotations ?? {};
  const act = ACTS.find((each) => each === annotations['kubelathe/simulate']);
  if (act) {
    const times = annotations['kubelathe/simulate-times'] ?? '';
    return {
      act,
      image: spec?.containers[0]?.image ?? '',
      log: annotations['kubelathe/simulate-log'],
      times: /^\d+$/.test(times) ? Number(times) : undefined,
    };
  }
  const simulations = JSON.parse((await client.find(ConfigMap, RULES))?.data?.simulations ?? '[]') as Simulation[];
  return simulations.find(({ image }) => spec?.containers.some((container) => container.image === image));
}
