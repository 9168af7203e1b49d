import { history } from '../../engine/history.js';
import type { ClusterFlags } from '../flags.js';
import { deployedOptions } from '../target.js';
import { printJson, printTable } from '../terminal.js';

export async function run(inputs: string[], flags: ClusterFlags): Promise<void> {
  const revisions = await history(await deployedOptions(inputs, flags));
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
