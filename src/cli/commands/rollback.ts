import { rollback } from '../../engine/operations/rollback.js';
import { withClusters } from '../clusters/clusters.js';
import type { ChangeFlags } from '../grammar/flags.js';
import { deployedOptions } from '../load/stack-options.js';
import { runChange } from '../terminal/run-change.js';

export async function run(words: string[], flags: ChangeFlags): Promise<void> {
  const number = words.find((word) => /^\d+$/.test(word));
  const whole = await deployedOptions(
    words.filter((word) => word !== number),
    flags,
  );
  const { adopt, check, forceConflicts, wait, failFast } = flags;
  const revision = number === undefined ? undefined : Number(number);
  await withClusters(whole, flags, (clusters) =>
    runChange(flags, clusters, (options) =>
      rollback({ ...options, revision, adopt, check, forceConflicts, wait, failFast }),
    ),
  );
}
