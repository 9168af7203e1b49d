import { up } from '../../engine/up.js';
import { runChange } from '../changing.js';
import type { ChangeFlags } from '../flags.js';
import { resolveDeployment } from '../target.js';
import { note } from '../terminal.js';

export async function run(inputs: string[], flags: ChangeFlags): Promise<void> {
  const { target, objects } = await resolveDeployment(inputs, flags);
  const { forceConflicts, wait, yes } = flags;
  await runChange(flags, (options) =>
    up(objects, { ...target, ...options, forceConflicts, wait, sampleCreations: yes }),
  );
  if (flags.sandbox)
    note('The sandbox keeps running, with no container in it. `kubelathe sandbox down` stops it.', 'dim');
}
