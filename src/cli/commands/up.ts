import { up } from '../../engine/up.js';
import { runChange } from '../changing.js';
import type { ChangeFlags } from '../flags.js';
import { loadInputs } from '../inputs.js';
import { stackOptions } from '../target.js';
import { note } from '../terminal.js';

export async function run(inputs: string[], flags: ChangeFlags): Promise<void> {
  const program = await loadInputs(inputs);
  const target = await stackOptions(flags);
  const { adopt, check, forceConflicts, wait, expect, atomic, yes } = flags;
  await runChange(flags, (options) =>
    up(program, { ...target, ...options, adopt, check, forceConflicts, wait, expect, atomic, sampleCreations: yes }),
  );
  if (flags.sandbox)
    note('The sandbox keeps running, with no container in it. `kubelathe sandbox down` stops it.', 'dim');
}
