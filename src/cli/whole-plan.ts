/** The plans of all the clusters of a program, as one. */

import { createHash } from 'node:crypto';
import type { EngineEvent, Plan } from '../engine/results.js';

export interface ClusterPlan {
  target: Extract<EngineEvent, { type: 'target' }>;
  plan: Plan;
  result: 'planned' | 'succeeded' | 'failed' | 'skipped';
}

/** One cluster's digest is its plan's. Among several, each plan counts together with the address of its cluster. */
export function wholeDigest(runs: readonly Omit<ClusterPlan, 'result'>[]): string {
  const [only] = runs;
  if (only && runs.length === 1) return only.plan.digest;
  const facts = runs.map(({ target, plan }) => `${target.server} ${plan.digest}`);
  return createHash('sha256').update(facts.toSorted().join('\n')).digest('hex').slice(0, 32);
}

/** What `-o json` prints. */
export function wholeDocument(digest: string, runs: readonly ClusterPlan[], env: string | undefined): object {
  const [only] = runs;
  if (only && runs.length === 1) return { ...only.plan, digest };
  return { digest, runs: runs.map(({ target, plan, result }) => ({ ...placeOf(target, env), result, ...plan })) };
}

/** The fields that tell the runs of a JSON document apart. */
export function placeOf({ stack, namespace, server, context }: ClusterPlan['target'], env: string | undefined): object {
  return { stack, env: env ?? null, namespace, cluster: server, context };
}

/** A plan that has every list of the given ones joined, to ask one question about. */
export function joinPlans(first: Plan, ...others: Plan[]): Plan {
  const lists = (Object.keys(first) as (keyof Plan)[]).filter((name) => Array.isArray(first[name]));
  const joined = lists.map((name) => [name, [first, ...others].flatMap((plan): unknown => plan[name] ?? [])]);
  return { ...first, ...(Object.fromEntries(joined) as Partial<Plan>) };
}
