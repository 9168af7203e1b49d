import type { ClusterFlags } from '../flags.js';
import { type Paint, painterFor, printable, printJson, writeLines } from '../terminal.js';
import { type ClusterPlan, placeOf } from '../whole-plan.js';
import { fenced, formatMarkdown } from './markdown.js';

/** Leads what is shown of one cluster among several. */
export function formatCluster({ context, server }: ClusterPlan['target'], paint: Paint): string {
  return paint(`On ${context} (${server}):`, 'bold');
}

/** Prints what was read from each cluster. The JSON of several is one document, `{runs}`. */
export function showClusters<Found extends object>(
  results: readonly { target: ClusterPlan['target']; found: Found }[],
  { output, env }: ClusterFlags,
  showText: (found: Found) => void,
): void {
  if (output === 'json') {
    const runs = results.map(({ target, found }) => ({ ...placeOf(target, env), ...found }));
    return printJson(results.length === 1 ? results[0]?.found : { runs });
  }
  for (const { target, found } of results) {
    if (results.length > 1) writeLines(process.stdout, [formatCluster(target, painterFor(process.stdout))]);
    showText(found);
  }
}

/** The plan of each cluster, and the digest of them all once at the end. */
export function formatWholeMarkdown(digest: string, runs: readonly ClusterPlan[], verbose: boolean): string[] {
  const sections = runs.flatMap(({ target, plan }) => {
    const [heading = '', ...rest] = formatMarkdown(plan, verbose);
    const cluster = runs.length > 1 ? fenced('text', [formatCluster(target, printable)], Infinity) : [];
    return [heading, ...cluster, ...rest.filter((line) => !line.includes(`--expect ${plan.digest}`))];
  });
  return [...sections, `To apply this plan and no other: \`kubelathe up --expect ${digest}\``];
}
