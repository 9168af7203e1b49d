import { down } from '../../engine/operations/down.js';
import { withClusters } from '../clusters/clusters.js';
import type { ChangeFlags } from '../grammar/flags.js';
import { deployedOptions } from '../load/stack-options.js';
import { runChange } from '../terminal/run-change.js';

export async function run(inputs: string[], flags: ChangeFlags): Promise<void> {
  await withClusters(await deployedOptions(inputs, flags), flags, (clusters) =>
    runChange(flags, { ...clusters, perCluster: clusters.perCluster.toReversed() }, (options) =>
      down({ ...options, ignoreDependents: flags.ignoreDependents }),
    ),
  );
}
