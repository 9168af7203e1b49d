import { resolve } from 'node:path';
import { KubelatheError } from '../../base/errors.js';
import type { Client } from '../../client/client.js';
import type { ClusterOptions } from '../../engine/index.js';
import type { Fields, UntypedObject } from '../../objects/object.js';
import type { ConnectionFlags } from '../grammar/flags.js';
import { note } from '../terminal/terminal.js';

/** The kubeconfig and context that the flags choose. With `--sandbox`, it starts the sandbox if need be. */
export async function chooseCluster({
  sandbox,
  kube,
  kubeconfig,
  context,
}: ConnectionFlags): Promise<Pick<ClusterOptions, 'kubeconfig' | 'context'>> {
  if (!sandbox && kube !== undefined)
    throw new KubelatheError('usage', '--kube chooses the release of the sandbox, so it needs --sandbox');
  if (!sandbox) return { kubeconfig: kubeconfig && resolve(kubeconfig), context };
  const { ensureSharedSandbox } = await import('../../sandbox/shared.js');
  return { kubeconfig: (await ensureSharedSandbox({ kube, onProgress: note })).kubeconfig };
}

/** A client for a command that only reads a cluster's API or objects. It prints which cluster that is. */
export async function openCluster(flags: ConnectionFlags, what: string): Promise<Client> {
  const { connect } = await import('../../client/client.js');
  const client = connect({ ...(await chooseCluster(flags)), onPluginMessage: note });
  note(`Reading the ${what} of ${client.context} (${client.server})`, 'bold');
  return client;
}

export function listCrds(client: Client): Promise<Fields[]> {
  const kind = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' };
  return client.list<UntypedObject>(kind, { pageSize: 50 });
}
