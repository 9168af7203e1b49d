import type { Revision } from '../../engine/model/results.js';
import { history } from '../../engine/operations/history.js';
import { readClusters, withClusters } from '../clusters/clusters.js';
import type { ClusterFlags } from '../grammar/flags.js';
import { deployedOptions } from '../load/stack-options.js';
import { printTable } from '../terminal/terminal.js';
import { showClusters } from '../views/clusters.js';

export async function run(inputs: string[], flags: ClusterFlags): Promise<void> {
  await withClusters(await deployedOptions(inputs, flags), flags, async (clusters) => {
    const results = await readClusters(clusters, async (cluster) => ({ revisions: await history(cluster) }));
    showClusters(results, flags, ({ revisions }) => show(revisions));
  });
}

function show(revisions: readonly Revision[]): void {
  printTable(
    ['REVISION', 'TIME', 'STATUS', ''],
    revisions.map(({ number, time, status, restores }) => [
      String(number),
      time,
      status,
      restores ? `rollback to ${restores}` : '',
    ]),
  );
}
