import type { ClusterOptions } from '../engine/target.js';
import { KubelatheError } from '../objects/errors.js';
import type { ConnectionFlags } from './flags.js';
import { note } from './terminal.js';
import { resolve } from 'node:path';

/** The cluster that the flags choose. It is the sandbox only if they say so. */
export async function chooseCluster({
  sandbox,
  kube,
  kubeconfig,
  context,
}: ConnectionFlags): Promise<Pick<ClusterOptions, 'kubeconfig' | 'context'>> {
  if (!sandbox && kube !== undefined)
    throw new KubelatheError('usage', '--kube chooses the release of the sandbox, so it needs --sandbox');
  if (!sandbox) return { kubeconfig: kubeconfig && resolve(kubeconfig), context };
  const { ensureSharedSandbox } = await import('../sandbox/shared.js');
  return { kubeconfig: (await ensureSharedSandbox({ kube, onProgress: note })).kubeconfig };
}
