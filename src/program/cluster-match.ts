/** An environment's `cluster`, in one form however it was written. */

import { KubelatheError } from '../base/errors.js';
import type { ClusterMatch } from './authoring/stack.js';

export type ClusterFacts = Exclude<ClusterMatch, string>;

/** The clusters on which an environment may be deployed. */
export type AllowedClusters = readonly ClusterFacts[];

export function allowedClusters(cluster: ClusterMatch | readonly ClusterMatch[]): AllowedClusters {
  return [cluster].flat().map((match) => {
    const { context, server, uid }: ClusterFacts =
      typeof match !== 'string' ? match : match.includes('://') ? { server: match } : { context: match };
    return { context, server: server?.replace(/\/$/, ''), uid };
  });
}

/** An environment must never fall back to whichever context is current. */
export function requireAllowed(
  stack: string | undefined,
  env: string | undefined,
  cluster: ClusterMatch | readonly ClusterMatch[] | undefined,
): AllowedClusters {
  if (cluster) return allowedClusters(cluster);
  throw new KubelatheError('program-failed', `the environment ${env} of the stack ${stack} has no cluster`, {
    hint: 'Give it one, or run the command on a workspace whose environments do.',
  });
}

/** Whether a cluster has every fact that a match states. */
export function fits(match: ClusterFacts, cluster: ClusterFacts): boolean {
  const stated = factsOf(match);
  return stated.length > 0 && stated.every(([name, value]) => cluster[name] === value);
}

/** Such as `context prod, server https://prod.example.com`. */
export function describeCluster(facts: ClusterFacts): string {
  return factsOf(facts)
    .map((fact) => fact.join(' '))
    .join(', ');
}

function factsOf(facts: ClusterFacts): (readonly [keyof ClusterFacts, string])[] {
  return (['context', 'server', 'uid'] as const).flatMap((name) =>
    facts[name] === undefined ? [] : [[name, facts[name]] as const],
  );
}
