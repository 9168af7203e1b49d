import { down } from '../../engine/down.js';
import { runChange } from '../changing.js';
import type { ChangeFlags } from '../flags.js';
import { forEachPart } from '../parts.js';
import { deployedOptions } from '../target.js';

export async function run(inputs: string[], flags: ChangeFlags): Promise<void> {
  await forEachPart(await deployedOptions(inputs, flags), flags, (target) =>
    runChange(flags, (options) => down({ ...target, ...options })),
  );
}
