import { history } from '../../engine/history.js';
import type { Revision } from '../../engine/results.js';
import type { ClusterFlags } from '../flags.js';
import { forEachPart } from '../parts.js';
import { deployedOptions } from '../target.js';
import { printJson, printTable } from '../terminal.js';

export async function run(inputs: string[], flags: ClusterFlags): Promise<void> {
  await forEachPart(await deployedOptions(inputs, flags), flags, async (target) => show(await history(target), flags));
}

function show(revisions: readonly Revision[], flags: ClusterFlags): void {
  if (flags.output === 'json') return printJson({ revisions });
  printTable(
    ['REVISION', 'TIME', 'STATUS', ''],
    revisions.map(({ number, time, status, restores }) => [
      String(number),
      time,
      status,
      restores ? `rollback to ${restores}` : '',
    ]),
  );
}
