/** The plans of all the clusters and folders of a program, as one. */

import { createHash } from 'node:crypto';
import type { Plan } from '../../engine/model/results.js';
import type { StackTarget } from '../../engine/operations/prepare.js';

export type Cluster = StackTarget;

export interface RunPlan {
  target: Cluster | { type: 'folder'; path: string };
  plan: Plan;
  result: 'planned' | 'succeeded' | 'failed' | 'skipped';
}

/** For one run, its plan's digest. For several, a hash of each plan's digest with its server URL or folder. */
export function wholeDigest(runs: readonly Omit<RunPlan, 'result'>[]): string {
  const [only] = runs;
  if (only && runs.length === 1) return only.plan.digest;
  const facts = runs.map(
    ({ target, plan }) => `${target.type === 'folder' ? target.path : target.server} ${plan.digest}`,
  );
  return createHash('sha256').update(facts.toSorted().join('\n')).digest('hex').slice(0, 32);
}

/** What `-o json` prints. */
export function wholeDocument(digest: string, plans: readonly RunPlan[], env: string | undefined): object {
  const folders = plans.flatMap(({ target, plan: { changes, unchanged }, result }) =>
    target.type === 'folder' ? [{ path: target.path, result, changes, unchanged }] : [],
  );
  const runs = plans.flatMap(({ target, plan, result }) =>
    target.type === 'folder' ? [] : [{ ...placeOf(target, env), result, ...plan }],
  );
  const only = runs.length === 1 && plans.find(({ target }) => target.type !== 'folder');
  return { ...(only ? { ...only.plan, digest } : { digest, runs }), ...(folders.length > 0 && { folders }) };
}

/** The fields that tell the runs of a JSON document apart. */
export function placeOf({ stack, namespace, server, context }: Cluster, env: string | undefined): object {
  return { stack, env: env ?? null, namespace, cluster: server, context };
}

/** Concatenates the changes, losses and other lists of several plans, so that the user confirms them all at once. */
export function joinPlans(first: Plan, ...others: Plan[]): Plan {
  const lists = (Object.keys(first) as (keyof Plan)[]).filter((name) => Array.isArray(first[name]));
  const joined = lists.map((name) => [name, [first, ...others].flatMap((plan): unknown => plan[name] ?? [])]);
  return { ...first, ...(Object.fromEntries(joined) as Partial<Plan>) };
}
