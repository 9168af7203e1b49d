import { down } from '../../engine/down.js';
import { runChange } from '../changing.js';
import type { ChangeFlags } from '../flags.js';
import { withParts } from '../parts.js';
import { deployedOptions } from '../target.js';

export async function run(inputs: string[], flags: ChangeFlags): Promise<void> {
  await withParts(await deployedOptions(inputs, flags), flags, (parts) =>
    runChange(flags, { ...parts, clusters: parts.clusters.toReversed() }, down),
  );
}
