import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeYaml } from '../src/objects/yaml/write.js';
import { startSandbox } from '../src/testing/index.js';
import { RELEASE } from '../test/support/tools.js';
import { KUBELATHE, printTable, scratch, timeCommand } from './measure.js';
import { sampleObjects } from './objects.js';

/** The seconds of a first and of an unchanged deploy, and the most memory that either took, in MB. */
async function measure(total: number): Promise<number[]> {
  const [input, probe, peak] = ['objects.yaml', 'probe.cjs', 'peak'].map((name) => join(scratch, name)) as [
    string,
    string,
    string,
  ];
  writeFileSync(input, writeYaml(sampleObjects(total)));
  writeFileSync(peak, '');
  writeFileSync(
    probe,
    `process.on('exit', () => require('fs').appendFileSync(${JSON.stringify(peak)}, process.resourceUsage().maxRSS + ' '));`,
  );
  const sandbox = await startSandbox({ kube: RELEASE, controllers: false });
  const [node = '', ...cli] = KUBELATHE;
  const command = [
    node,
    '--require',
    probe,
    ...cli,
    'up',
    input,
    '--stack',
    'sample',
    '--yes',
    '--kubeconfig',
    sandbox.kubeconfig,
  ];
  const seconds = [await timeCommand(command), await timeCommand(command)];
  await sandbox.stop();
  return [...seconds, Math.max(...readFileSync(peak, 'utf8').split(' ').map(Number)) / 1024];
}

export async function benchScale(): Promise<void> {
  const [small, large] = [await measure(1000), await measure(10_000)];
  const ratios = large.map((figure, column) => figure / (small[column] ?? Number.NaN));
  const row = (name: string, figures: number[]): string[] => [name, ...figures.map((figure) => figure.toFixed(1))];
  printTable('Ten times the objects', [
    ['', 'first (s)', 'unchanged (s)', 'peak memory (MB)'],
    row('1,000', small),
    row('10,000', large),
    row('ratio', ratios),
  ]);
}
