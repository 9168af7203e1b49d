import { up } from '../../engine/operations/up.js';
import { withClusters } from '../clusters/clusters.js';
import type { ChangeFlags } from '../grammar/flags.js';
import { loadInputs } from '../load/inputs.js';
import { stackOptions } from '../load/stack-options.js';
import { runChange } from '../terminal/run-change.js';
import { note } from '../terminal/terminal.js';

export async function run(inputs: string[], flags: ChangeFlags): Promise<void> {
  const { adopt, check, forceConflicts, wait, failFast, expect, atomic, yes, fromPulumi } = flags;
  const loaded = await loadInputs(inputs, { fromPulumi });
  await withClusters({ ...(await stackOptions(flags)), program: loaded }, { ...flags, declares: true }, (clusters) =>
    runChange(flags, clusters, ({ program, ...options }) =>
      up(program, {
        ...options,
        adopt,
        check,
        forceConflicts,
        wait,
        failFast,
        expect,
        isPart: true,
        atomic,
        sampleCreations: yes,
      }),
    ),
  );
  if (flags.sandbox)
    note('The sandbox keeps running, with no container in it. `kubelathe sandbox down` stops it.', 'dim');
}
