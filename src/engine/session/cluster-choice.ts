/** Picks the kubeconfig's context for an environment, and refuses any cluster but the environment's. */

import { KubelatheError } from '../../base/errors.js';
import { type Client, connect } from '../../client/client.js';
import { clusterUid } from '../../client/cluster-uid.js';
import { type KubeconfigOptions, listContexts } from '../../client/kubeconfig.js';
import { type AllowedClusters, describeCluster, fits } from '../../program/cluster-match.js';

/**
 * The current context if it fits, else the one context that fits by name or server URL. If none does, the result is the
 * current context too, which `requireCluster` then refuses. No other context's cluster is asked for its UID.
 */
export async function chooseKubeContext(
  options: KubeconfigOptions,
  env: string,
  allowed: AllowedClusters,
): Promise<string | undefined> {
  const contexts = listContexts(options);
  const fitting = contexts.filter((context) => allowed.some((match) => fits({ ...match, uid: undefined }, context)));
  const hasCurrent = contexts.some(({ isCurrent }) => isCurrent);
  const [first, second] = fitting;
  if (!first && (hasCurrent || contexts.length === 0)) return undefined;
  if (!first) throw wrongCluster(env, allowed, 'no context of the kubeconfig fits');
  if (fitting.some(({ isCurrent }) => isCurrent)) return undefined;
  if (hasCurrent && allowed.some(({ context, server }) => !context && !server)) {
    const current = connect(options);
    if ((await mismatchOf(current, allowed).finally(() => current.close())) === undefined) return undefined;
  }
  if (!second) return first.context;
  throw new KubelatheError(
    'usage',
    `${fitting.length} contexts fit the environment ${env}, and none is the current one`,
    {
      details: fitting.map((context) => describeCluster(context)),
      hint: "Choose one with --context, or name one in the environment's cluster.",
    },
  );
}

export async function requireCluster(client: Client, env: string, allowed: AllowedClusters): Promise<void> {
  const found = await mismatchOf(client, allowed);
  if (found !== undefined) throw wrongCluster(env, allowed, `this one is: ${found}`);
}

/** Describes the client's cluster if it is not among the allowed ones. */
export async function mismatchOf(client: Client, allowed: AllowedClusters): Promise<string | undefined> {
  const { context, server } = client;
  const actual = { context, server, uid: allowed.some(({ uid }) => uid) ? await clusterUid(client) : undefined };
  return allowed.some((match) => fits(match, actual)) ? undefined : describeCluster(actual);
}

function wrongCluster(env: string, allowed: AllowedClusters, found: string): KubelatheError {
  return new KubelatheError('wrong-cluster', `the environment ${env} does not belong on this cluster`, {
    details: [...allowed.map((match) => `it belongs on: ${describeCluster(match)}`), found],
    hint: 'Choose its cluster with --context or --kubeconfig.',
  });
}
