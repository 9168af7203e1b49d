/** KUBELATHE_FAULTS=all injects every fault at every request. Otherwise a seeded sample runs; KUBELATHE_SEED changes it. */

import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { connect } from '../src/client/index.js';
import { ConfigMap, Secret, Service } from '../src/generated/api/core/v1.js';
import { startSandbox } from '../src/testing/index.js';
import { failure, newStack, until } from './support/cluster.js';
import { configMap, secret, service } from './support/objects.js';
import { startProxy } from './support/proxy.js';
import { RELEASE } from './support/tools.js';

const fixed = (n) => ({ ...configMap('replaced', { n }), immutable: true });
const BEFORE = [
  configMap('same'),
  configMap('updated', { n: '1', dropped: '' }),
  fixed('1'),
  configMap('pruned'),
  secret('s', { n: '1' }),
  service('pruned'),
];
const DURING = [
  configMap('same'),
  configMap('updated', { n: '2' }),
  fixed('2'),
  configMap('created'),
  configMap('brief'),
  secret('s', { n: '2' }),
];
/** The next run drops an object that the faulty one may have created, which would be the orphan. */
const AFTER = DURING.filter(({ metadata }) => metadata.name !== 'brief');

/** At least as many as the run makes, which the first test checks. */
const REQUESTS = 86;
/** The last so many are the writes. */
const WRITES = 17;
const FATAL = ['kill before', 'kill after', 'cut off'];
const FAULTS = [...FATAL, 429, 500, 503, 'reset', 'lose'];

const everyCase = FAULTS.flatMap((fault) => Array.from({ length: REQUESTS }, (_, index) => [fault, index + 1]));
const seed = Number(process.env.KUBELATHE_SEED ?? 1);
const pick = (cases, numRuns) => fc.sample(fc.noBias(fc.constantFrom(...cases)), { seed, numRuns });
const sample = [
  ...pick(everyCase, 4),
  ...FAULTS.flatMap((fault, n) =>
    pick(
      everyCase.filter(([each, position]) => each === fault && position > REQUESTS - WRITES),
      2 * n + 2,
    ).slice(-2),
  ),
];

/** A cluster of its own, since each CRD of another test would add requests. */
let sandbox;
beforeAll(async () => {
  sandbox = await startSandbox({ kube: RELEASE, controllers: false });
  return () => sandbox.stop();
});

async function disturbedRun(fault, position, onTestFinished) {
  const stack = await newStack(sandbox.kubeconfig);
  await stack.up(BEFORE);
  const foreign = await stack.client.create(
    configMap('foreign', undefined, { labels: (await stack.read(BEFORE[0])).metadata.labels }),
  );
  const proxy = await startProxy(stack.kubeconfig, { onTestFinished });
  const run = stack.begin(['up', '--yes'], DURING, { through: proxy.kubeconfig });
  const kill = () => run.child.kill('SIGKILL') && run.done;
  proxy.onLost = fault === 'kill after' ? kill : undefined;
  proxy.intercept = async () => {
    const count = proxy.requests.length;
    if (fault === 'cut off' && count >= position) return 'reset';
    if (count !== position) return undefined;
    if (fault === 'kill before') await kill();
    return { 'kill before': 'reset', 'kill after': 'lose' }[fault] ?? fault;
  };
  return { stack, foreign, proxy, ...(await run.done) };
}

test('the positions cover the whole run', async ({ onTestFinished }) => {
  const { proxy, code } = await disturbedRun(undefined, 0, onTestFinished);
  expect(code).toBe(0);
  expect(proxy.requests.length).toBeLessThanOrEqual(REQUESTS);
  expect(proxy.requests.length).toBeGreaterThan(REQUESTS - 5);
});

describe.concurrent('the next up converges', () => {
  test.for(process.env.KUBELATHE_FAULTS === 'all' ? everyCase : sample)(
    '%s at request %i',
    async ([fault, position], { onTestFinished }) => {
      const { stack, foreign, code, stderr } = await disturbedRun(fault, position, onTestFinished);
      expect(FATAL.includes(fault) || code === 0 ? '' : stderr).toBe('');
      await stack.up(AFTER);

      const contents = (
        await Promise.all(
          [ConfigMap, Secret, Service].map((kind) => stack.client.list(kind, { labelSelector: '!kubelathe/state-of' })),
        )
      ).flat();
      expect(Object.fromEntries(contents.map(({ metadata, data }) => [metadata.name, data]))).toEqual({
        same: { key: 'value' },
        updated: { n: '2' },
        replaced: { n: '2' },
        created: { key: 'value' },
        foreign: { key: 'value' },
        s: { n: btoa('2') },
      });
      expect(await stack.read(foreign)).toEqual(foreign);
      expect([(await stack.plan(AFTER)).changes, (await stack.status()).objects.length]).toEqual([[], AFTER.length]);
      stack.client.close();
    },
  );
});

test.each([true, false])(
  'of two runs that start together, exactly one writes (the stack exists: %s)',
  async (exists) => {
    const stack = await newStack('bare');
    if (exists) await stack.up([configMap('c', { by: 'nobody' })]);
    let planned = 0;
    const confirm = async () => {
      planned++;
      await until(() => planned === 2);
      return true;
    };
    const results = await Promise.allSettled(
      ['a', 'b'].map((by) => stack.up([configMap('c', { by }), configMap(by)], { confirm })),
    );
    expect(results.map(({ status, reason }) => reason?.code ?? status).toSorted()).toEqual(['fulfilled', 'locked']);
    const [winner, loser] = results[0].status === 'fulfilled' ? ['a', 'b'] : ['b', 'a'];
    expect([(await stack.read(configMap('c'))).data.by, await stack.read(configMap(loser))]).toEqual([
      winner,
      undefined,
    ]);
  },
);

test('a run that loses its lock stops writing', async () => {
  const stack = await newStack('bare');
  const lease = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: { name: 'kubelathe.app' } };
  const proxy = await startProxy(stack.kubeconfig, {
    intercept: ({ write, url }) => (write && url.includes('/configmaps/slow') ? 503 : undefined),
  });
  const client = connect({ kubeconfig: proxy.kubeconfig, env: {} });
  await stack.up([configMap('old')]);
  const running = failure(stack.up([configMap('slow')], { client }));
  await until(() => stack.read(lease));
  await stack.client.patch(lease, lease.metadata, { spec: { holderIdentity: 'another' } });
  expect([(await running).code, (await stack.read(lease)).spec.holderIdentity]).toEqual(['locked', 'another']);
  expect(await stack.read(configMap('old'))).toBeDefined();
});
