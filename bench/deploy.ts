import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '../src/client/index.js';
import { limiter } from '../src/engine/limiter.js';
import { writeYaml } from '../src/objects/yaml/write.js';
import { startSandbox } from '../src/testing/index.js';
import { installHelm, installKubectl, RELEASE } from '../test/support/tools.js';
import { withLatency } from './latency.js';
import { KUBELATHE, printTable, scratch, timeCommand } from './measure.js';
import { sampleObjects } from './objects.js';

/** Deploys the sample to a namespace, and returns the seconds that it took. */
type Deployer = (kubeconfig: string, namespace: string, first: boolean) => Promise<number>;

const objects = sampleObjects(1000);
const FLOOR = 'the floor: bare requests';

/** No process to start and no check of any kind: one PATCH an object, or one LIST a kind. */
const floor: Deployer = async (kubeconfig, namespace, first) => {
  const started = performance.now();
  const client = connect({ kubeconfig, namespace, env: {} });
  const limit = limiter(64);
  const kinds = new Map(objects.map((object) => [object.kind, object]));
  await Promise.all(
    first
      ? objects.map((object) => limit(() => client.apply(object)))
      : [...kinds.values()].map((kind) => client.list(kind)),
  );
  client.close();
  return (performance.now() - started) / 1000;
};

async function deployers(): Promise<Map<string, Deployer>> {
  const [kubectl, helm] = [await installKubectl(), await installHelm()];
  const chart = join(scratch, 'chart');
  const file = join(chart, 'templates', 'objects.yaml');
  mkdirSync(join(chart, 'templates'), { recursive: true });
  writeFileSync(join(chart, 'Chart.yaml'), 'apiVersion: v2\nname: sample\nversion: 1.0.0\n');
  writeFileSync(file, writeYaml(objects));
  const command =
    (...words: string[]): Deployer =>
    (kubeconfig, namespace) =>
      timeCommand([...words, '--kubeconfig', kubeconfig, '-n', namespace]);
  return new Map([
    ['kubelathe up', command(...KUBELATHE, 'up', file, '--stack', 'sample', '--yes')],
    ['kubectl apply --server-side', command(kubectl, 'apply', '--server-side', '-f', file)],
    ['helm upgrade --install', command(helm, 'upgrade', '--install', 'sample', chart)],
    [FLOOR, floor],
  ]);
}

/** First and unchanged on loopback, each the best of three, then both once over a 20 ms round trip. */
async function measure(deploy: Deployer): Promise<number[]> {
  // A cluster for each, so that none runs against the objects that another left.
  const sandbox = await startSandbox({ kube: RELEASE, controllers: false });
  const pair = async (kubeconfig: string, namespace: string): Promise<[number, number]> => {
    await sandbox.client.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
    return [await deploy(kubeconfig, namespace, true), await deploy(kubeconfig, namespace, false)];
  };
  const near = [
    await pair(sandbox.kubeconfig, 'a'),
    await pair(sandbox.kubeconfig, 'b'),
    await pair(sandbox.kubeconfig, 'c'),
  ];
  const far = await pair(await withLatency(sandbox, 20), 'far');
  await sandbox.stop();
  return [Math.min(...near.map(([first]) => first)), Math.min(...near.map(([, again]) => again)), ...far];
}

export async function benchDeploy(): Promise<void> {
  const results = new Map<string, number[]>();
  for (const [name, deploy] of await deployers()) {
    console.error(`Deploying with ${name}`);
    results.set(name, await measure(deploy));
  }
  const [ours = []] = results.values();
  const cell = (seconds: number, column: number): string =>
    `${seconds.toFixed(2)} (${(seconds / (ours[column] ?? Number.NaN)).toFixed(2)}×)`;
  printTable("Deploying 1,000 objects: seconds, and the ratio to kubelathe's", [
    ['', 'first, loopback', 'unchanged, loopback', 'first, 20 ms', 'unchanged, 20 ms'],
    ...[...results].map(([name, times]) => [name, ...times.map(cell)]),
  ]);
}
