import { down } from '../../engine/down.js';
import { runChange } from '../changing.js';
import type { ChangeFlags } from '../flags.js';
import { deployedOptions } from '../target.js';

export async function run(inputs: string[], flags: ChangeFlags): Promise<void> {
  const target = await deployedOptions(inputs, flags);
  await runChange(flags, (options) => down({ ...target, ...options }));
}
