import { resolve } from 'node:path';
import { KubelatheError } from '../../base/errors.js';
import type { Client } from '../../client/client.js';
import { clusterUid } from '../../client/cluster-uid.js';
import type { ClusterOptions } from '../../engine/index.js';
import type { Fields, UntypedObject } from '../../objects/object.js';
import type { AllowedClusters } from '../../program/cluster-match.js';
import { DEFAULT_NAME } from '../../sandbox/files.js';
import type { ConnectionFlags } from '../grammar/flags.js';
import { note } from '../terminal/terminal.js';

/** The kubeconfig and context that the flags choose. With `--sandbox`, it starts the sandbox if need be. */
export async function chooseCluster(flags: ConnectionFlags): Promise<Pick<ClusterOptions, 'kubeconfig' | 'context'>> {
  return flags.sandbox ? { kubeconfig: await sandboxFor(flags) } : namedCluster(flags);
}

export function namedCluster({
  kube,
  kubeconfig,
  context,
}: ConnectionFlags): Pick<ClusterOptions, 'kubeconfig' | 'context'> {
  if (kube !== undefined)
    throw new KubelatheError('usage', '--kube chooses the release of the sandbox, so it needs --sandbox');
  return { kubeconfig: kubeconfig && resolve(kubeconfig), context };
}

/** The kubeconfig of the sandbox that stands in for an environment's cluster, or of the default one. It is started if need be. */
export async function sandboxFor({ kube }: ConnectionFlags, allowed: AllowedClusters = []): Promise<string> {
  const { ensureSharedSandbox, findSharedSandboxes } = await import('../../sandbox/shared.js');
  const names = allowed.map(({ context, server, uid }) => context ?? server ?? uid);
  let name = names.includes(DEFAULT_NAME) ? DEFAULT_NAME : names[0];
  // An environment may also name the default sandbox by its URL or its UID.
  const [running] = allowed.some(({ context }) => !context)
    ? await findSharedSandboxes(process.env, [DEFAULT_NAME])
    : [];
  if (running) {
    const { connect } = await import('../../client/client.js');
    const client = connect({ kubeconfig: running.kubeconfig });
    if (names.includes(running.server) || names.includes(await clusterUid(client).finally(() => client.close())))
      name = DEFAULT_NAME;
  }
  return (await ensureSharedSandbox({ kube, onProgress: note }, name)).kubeconfig;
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
