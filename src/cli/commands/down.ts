import { down } from '../../engine/operations/down.js';
import { withParts } from '../clusters/clusters.js';
import type { ChangeFlags } from '../grammar/flags.js';
import { deployedOptions } from '../load/stack-options.js';
import { runChange } from '../terminal/run-change.js';

export async function run(inputs: string[], flags: ChangeFlags): Promise<void> {
  await withParts(await deployedOptions(inputs, flags), flags, (parts) =>
    runChange(flags, { ...parts, clusters: parts.clusters.toReversed() }, down),
  );
}
