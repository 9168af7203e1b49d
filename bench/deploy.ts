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

/** A first and an unchanged deploy, on a new cluster: a Service costs the server more for each one that it has. */
async function pair(deploy: Deployer, roundTrip: number): Promise<number[]> {
  const sandbox = await startSandbox({ kube: RELEASE, controllers: false });
  // The server sets up each kind on its first use.
  await Promise.all(sampleObjects(50).map((object) => sandbox.client.apply(object)));
  await sandbox.client.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'sample' } });
  const kubeconfig = roundTrip > 0 ? await withLatency(sandbox, roundTrip) : sandbox.kubeconfig;
  const seconds = [await deploy(kubeconfig, 'sample', true), await deploy(kubeconfig, 'sample', false)];
  await sandbox.stop();
  return seconds;
}

/** The best of three, on loopback and over a 20 ms round trip. What takes half a minute is run once. */
async function measure(deploy: Deployer): Promise<number[]> {
  const best: number[] = [];
  for (const roundTrip of [0, 20]) {
    const runs = [await pair(deploy, roundTrip)];
    while (runs.length < 3 && runs.every(([first = 0, again = 0]) => first + again < 30))
      runs.push(await pair(deploy, roundTrip));
    best.push(...[0, 1].map((column) => Math.min(...runs.map((run) => run[column] ?? Number.NaN))));
  }
  return best;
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
