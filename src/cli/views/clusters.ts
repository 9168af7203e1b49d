import { type Cluster, placeOf, type RunPlan } from '../clusters/whole-plan.js';
import type { ClusterFlags } from '../grammar/flags.js';
import { type Paint, painterFor, printable, printJson, writeLines } from '../terminal/terminal.js';
import { fenced, formatMarkdown } from './markdown.js';

export function describePlace(target: RunPlan['target']): string {
  return target.type === 'folder' ? `In the folder ${target.path}` : `On ${target.context} (${target.server})`;
}

/** The heading above one cluster's or folder's output. A single cluster gets none. */
export function formatPlace(target: RunPlan['target'], runCount: number, paint: Paint): string[] {
  return runCount > 1 || target.type === 'folder' ? [paint(`${describePlace(target)}:`, 'bold')] : [];
}

/** Prints what was read from each cluster. The JSON of several is one document, `{runs}`. */
export function showClusters<Found extends object>(
  results: readonly { target: Cluster; found: Found }[],
  { output, env }: ClusterFlags,
  showText: (found: Found) => void,
): void {
  if (output === 'json') {
    const runs = results.map(({ target, found }) => ({ ...placeOf(target, env), ...found }));
    return printJson(results.length === 1 ? results[0]?.found : { runs });
  }
  for (const { target, found } of results) {
    writeLines(process.stdout, formatPlace(target, results.length, painterFor(process.stdout)));
    showText(found);
  }
}

/** The plan for each cluster and folder, then their combined digest. */
export function formatWholeMarkdown(digest: string, runs: readonly RunPlan[], verbose: boolean): string[] {
  const sections = runs.flatMap(({ target, plan }) => {
    const [heading = '', ...rest] = formatMarkdown(plan, verbose);
    const place = fenced('text', formatPlace(target, runs.length, printable), Infinity);
    return [heading, ...place, ...rest.filter((line) => !line.includes(`--expect ${plan.digest}`))];
  });
  return [...sections, `To apply this plan and no other: \`kubelathe up --expect ${digest}\``];
}
