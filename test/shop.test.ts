import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loadProgram } from '../src/engine/index.js';
import { Deployment } from '../src/generated/api/apps/v1.js';
import { render, startSandbox } from '../src/testing/index.js';
import { kubelathe } from './support/commands.js';
import { ROOT } from './support/files.js';
import { RELEASE } from './support/tools.js';

const shop = join(ROOT, 'examples/shop');

test('each environment renders offline, with stand-ins', async () => {
  const program = await loadProgram([shop]);
  const service = { apiVersion: 'v1', kind: 'Service', metadata: { name: 'api' }, spec: { clusterIP: '10.0.0.1' } };
  const all = await Promise.all(
    ['dev', 'staging', 'production'].map((env) => render(program, { env, live: [service], secret: 'pw' })),
  );
  expect(
    all.map((each) => each.get(Deployment, 'api')).map(({ metadata, spec }) => [metadata.namespace, spec.replicas]),
  ).toEqual([
    ['shop-dev', 1],
    ['shop-staging', 2],
    ['shop', 5],
  ]);
  expect([all[0].objects[0].stringData, all[0].outputs]).toEqual([
    { DATABASE_URL: 'postgres://shop:pw@database/shop' },
    { url: 'http://10.0.0.1' },
  ]);
});

test('a migration runs before each rollout, and one that fails stops it', async () => {
  const sandbox = await startSandbox({ kube: RELEASE });
  onTestFinished(() => sandbox.stop());
  const cli = (...args) =>
    kubelathe([...args, shop, '--kubeconfig', sandbox.kubeconfig], { env: { DATABASE_PASSWORD: 'hunter22' } });
  const deploy = (tag) => cli('up', '--yes', '--env', 'dev', '--set', `image=shop:${tag}`);
  expect((await cli('up', '--yes', '--env', 'production')).stderr).toContain('error[wrong-cluster]');
  expect((await deploy(1)).stderr).toMatch(/ready +Job shop-dev\/api-migration[^]*created +Deployment/);
  expect((await deploy(2)).stderr).toMatch(/replaced +Job[^]*ready +Job[^]*updated +Deployment/);
  expect((await cli('output', 'url', '--env', 'dev')).stdout).toMatch(/^http:\/\/[\d.]+\n$/);

  await sandbox.simulate({ act: 'failure', image: 'shop:3', log: 'column exists' });
  expect(await deploy(3)).toMatchObject({ code: 1, stderr: expect.stringContaining('column exists') });
  const { spec } = await sandbox.client.get(Deployment, { name: 'api', namespace: 'shop-dev' });
  expect(spec.template.spec.containers[0].image).toBe('shop:2');
});
