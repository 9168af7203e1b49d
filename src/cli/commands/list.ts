import { list } from '../../engine/operations/history.js';
import type { ClusterFlags } from '../grammar/flags.js';
import { chooseCluster } from '../load/cluster.js';
import { note, printJson, printTable } from '../terminal/terminal.js';
import { eventPrinter } from '../views/progress.js';

export async function run(flags: ClusterFlags): Promise<void> {
  const stacks = await list({ ...(await chooseCluster(flags)), namespace: flags.namespace, onEvent: eventPrinter() });
  if (flags.output === 'json') return printJson({ stacks });
  if (stacks.length === 0) return note('There is no stack.');
  printTable(
    ['NAMESPACE', 'STACK', 'OBJECTS', 'REVISION', 'STATUS', 'TIME'],
    stacks.map(({ namespace, stack, objects, revision }) =>
      [namespace, stack, objects, revision?.number, revision?.status, revision?.time].map((cell) => String(cell ?? '')),
    ),
  );
}
