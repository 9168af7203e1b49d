import { type Client, connect } from '../client/client.js';
import { KubelatheError } from '../objects/errors.js';
import type { ConnectionFlags } from './flags.js';
import { note } from './terminal.js';

/** The cluster that the flags choose. It is the sandbox only if they say so. */
export async function openCluster({ sandbox, kube, kubeconfig, context }: ConnectionFlags): Promise<Client> {
  const warned = new Set<string>();
  const onWarning = (message: string): void => {
    if (!warned.has(message)) note(`warning: the cluster says: ${message}`, 'yellow');
    warned.add(message);
  };
  if (!sandbox && kube !== undefined)
    throw new KubelatheError('usage', '--kube chooses the release of the sandbox, so it needs --sandbox');
  if (!sandbox) return connect({ kubeconfig, context, onWarning });
  const { ensureSharedSandbox } = await import('../sandbox/shared.js');
  return connect({ kubeconfig: (await ensureSharedSandbox({ kube, onProgress: note })).kubeconfig, onWarning });
}
