import { startSandbox } from '../src/testing/index.js';
import { RELEASE } from '../test/support/tools.js';
import { type Cost, costOf, growthRow } from './measure.js';
import { sampleFile } from './objects.js';
import type { Row } from './report.js';

async function deployTwice(total: number): Promise<[first: Cost, unchanged: Cost]> {
  const sandbox = await startSandbox({ kube: RELEASE, controllers: false });
  const words = ['up', sampleFile(total), '--stack', 'sample', '--yes', '--kubeconfig', sandbox.kubeconfig];
  const costs: [Cost, Cost] = [await costOf(words), await costOf(words)];
  await sandbox.stop();
  return costs;
}

export async function benchScale(): Promise<Row[]> {
  const [small, large] = [await deployTwice(1000), await deployTwice(10_000)];
  const peak = Math.max(...large.map(({ megabytes }) => megabytes));
  return [
    growthRow('`up` of 10,000 objects, first', small[0], large[0]),
    growthRow('`up` of 10,000 objects, unchanged', small[1], large[1]),
    { subject: '`up` of 10,000 objects, peak memory', ours: peak, unit: 'MB', target: { atMost: 500 } },
  ];
}
