import { count } from '../../base/text.js';
import { type ObjectStatus, type Status, status } from '../../engine/operations/status.js';
import { displayName } from '../../objects/identity.js';
import { readClusters, withClusters } from '../clusters/clusters.js';
import { EXIT } from '../exit.js';
import type { PlanFlags } from '../grammar/flags.js';
import { deployedOptions } from '../load/stack-options.js';
import { alignColumns, painterFor, type Style, writeLines } from '../terminal/terminal.js';
import { showClusters } from '../views/clusters.js';

const STYLES: Record<ObjectStatus['health'], Style> = {
  ready: 'green',
  progressing: 'yellow',
  failed: 'red',
  missing: 'red',
  unknown: 'yellow',
};

export async function run(inputs: string[], flags: PlanFlags): Promise<void> {
  await withClusters(await deployedOptions(inputs, flags), flags, async (clusters) => {
    const results = await readClusters(clusters, status);
    showClusters(results, flags, show);
    if (flags.exitCode && results.some(({ found }) => found.drifted || !found.healthy))
      process.exitCode = EXIT.differences;
  });
}

function show(result: Status): void {
  const paint = painterFor(process.stdout);
  const { revision } = result;
  // What needs attention comes last, where it is still on the screen.
  const severity = ({ health, drifted, unverified }: ObjectStatus): number =>
    health !== 'ready' || drifted ? 2 : Number(unverified === true);
  const objects = result.objects.toSorted((a, b) => severity(a) - severity(b));
  const rows = alignColumns(
    objects.map((object) => [
      object.health,
      displayName(object),
      [object.drifted && 'drifted', object.message].filter(Boolean).join(': '),
    ]),
  );
  const ready = objects.filter(({ health }) => health === 'ready').length;
  const drifted = objects.filter((object) => object.drifted).length;
  const unverified = objects.filter((object) => object.unverified).length;
  writeLines(process.stdout, [
    ...rows.map(([health = '', name = '', remark = '']) =>
      `${paint(health, STYLES[health.trim() as ObjectStatus['health']])}  ${paint(name)}  ${paint(remark, 'yellow')}`.trimEnd(),
    ),
    '',
    paint(
      `${revision ? `Revision ${revision.number} (${revision.status}): ` : ''}${ready} of ${count(objects.length, 'object')} ready${unverified ? ` (${unverified} unverified)` : ''}, ${drifted || 'none'} drifted.`,
      'bold',
    ),
  ]);
}
