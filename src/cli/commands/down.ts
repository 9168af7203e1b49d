import { down } from '../../engine/down.js';
import { runChange } from '../changing.js';
import type { ChangeFlags } from '../flags.js';
import { resolveDeployed } from '../target.js';

export async function run(inputs: string[], flags: ChangeFlags): Promise<void> {
  const target = await resolveDeployed(inputs, flags);
  await runChange(flags, (options) => down({ ...target, ...options }));
}
