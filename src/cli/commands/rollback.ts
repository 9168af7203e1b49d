import { rollback } from '../../engine/rollback.js';
import { runChange } from '../changing.js';
import type { ChangeFlags } from '../flags.js';
import { withParts } from '../parts.js';
import { deployedOptions } from '../target.js';

export async function run(words: string[], flags: ChangeFlags): Promise<void> {
  const number = words.find((word) => /^\d+$/.test(word));
  const whole = await deployedOptions(
    words.filter((word) => word !== number),
    flags,
  );
  const { adopt, check, forceConflicts, wait, failFast } = flags;
  const revision = number === undefined ? undefined : Number(number);
  await withParts(whole, flags, (parts) =>
    runChange(flags, parts, (options) =>
      rollback({ ...options, revision, adopt, check, forceConflicts, wait, failFast }),
    ),
  );
}
