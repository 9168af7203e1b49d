import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../src/objects/installation.js';
import { writeYaml } from '../src/objects/yaml/write.js';
import { startSandbox } from '../src/testing/index.js';
import { installKubectl, RELEASE } from '../test/support/tools.js';
import { KUBELATHE, medians, printTable, scratch, timeCommand } from './measure.js';
import { sampleObjects } from './objects.js';

export async function benchCheck(): Promise<void> {
  const [large, small] = [join(scratch, 'large.yaml'), join(scratch, 'small.yaml')];
  writeFileSync(large, writeYaml(sampleObjects(10_000)));
  writeFileSync(small, writeYaml(sampleObjects(5)));
  const parse = `require(${JSON.stringify(packageFile('node_modules/js-yaml'))}).loadAll(require('fs').readFileSync(process.argv[1], 'utf8'))`;
  const [ours = 0, parser = 0] = await medians(
    [
      [...KUBELATHE, 'check', large],
      [process.execPath, '-e', parse, large],
    ],
    5,
  );
  const [one = 0, bare = 0] = await medians(
    [
      [...KUBELATHE, 'check', small],
      [process.execPath, '-e', '0'],
    ],
    31,
  );
  const sandbox = await startSandbox({ kube: RELEASE, controllers: false });
  const server = await timeCommand([
    await installKubectl(),
    'apply',
    '--dry-run=server',
    '-f',
    large,
    '--kubeconfig',
    sandbox.kubeconfig,
  ]);
  await sandbox.stop();
  const row = (name: string, own: number, peer: number): string[] => [
    name,
    own.toFixed(3),
    peer.toFixed(3),
    `${(own / peer).toFixed(2)}×`,
  ];
  printTable('Checking: seconds', [
    ['', 'kubelathe check', 'the peer', 'ratio'],
    row('10,000 objects, beside js-yaml parsing them', ours, parser),
    row('10,000 objects, beside kubectl apply --dry-run=server', ours, server),
    row('one small file, beside bare Node.js', one, bare),
  ]);
}
