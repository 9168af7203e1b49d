import { expect, test } from 'vitest';
import { ConfigMap, ServiceAccount } from '../../src/generated/api/core/v1.js';
import { hashed, options, task } from '../../src/index.js';
import { actions, failure, newStack, unique, until } from '../support/cluster.js';
import { claim, configMap, deployment, job, jobEnded, namespace, secret, workload } from '../support/objects.js';

const other = configMap('other');

test('protect outlives its line, and stops deletion, replacement and down', async () => {
  const stack = await newStack('bare');
  const fixed = (key) => ({ ...configMap('a', { key }), immutable: true });
  await stack.up([{ ...options(fixed('1'), { protect: true }) }]);
  for (const attempt of [() => stack.up([other]), () => stack.up([fixed('2')]), stack.down])
    expect((await failure(attempt())).code).toBe('protected');
  await stack.up([fixed('1')]);
  expect(actions(await stack.down())).toEqual(['delete ConfigMap/a']);
});

test('retain releases an object, and no deletion may take it along', async () => {
  const stack = await newStack('bare');
  const home = namespace(unique('ns'));
  const kept = configMap('kept', undefined, { namespace: home.metadata.name });
  await stack.up([home, options(kept, { retain: true })]);
  expect((await failure(stack.up([other], { allowDataLoss: true }))).code).toBe('protected');
  expect(actions(await stack.up([home]))).toEqual(['release ConfigMap/kept']);
  expect((await stack.read(kept)).metadata.labels).toBeUndefined();
  expect((await failure(stack.up([home, kept]))).code).toBe('not-ours');
  expect(actions(await stack.up([home, kept], { adopt: true }))).toEqual(['adopt ConfigMap/kept']);
});

test('an ignored field is set on creation, and left alone from then on', async () => {
  const stack = await newStack('bare');
  const web = (image, args) =>
    options(deployment('web', { container: { image, args } }), {
      ignore: ['spec.template.spec.containers[name=main].image'],
      wait: false,
    });
  const container = async () => (await stack.read(web())).spec.template.spec.containers[0];
  await stack.up([web('a:1')]);
  expect((await stack.up([web('a:2')])).changes).toEqual([]);
  await stack.kubectl('set image deployment/web main=a:3');
  await stack.up([web('a:2', ['x'])]);
  expect(await container()).toMatchObject({ image: 'a:3', args: ['x'] });
});

test('replaceOn replaces for its fields alone', async () => {
  const stack = await newStack('bare');
  const version = (a, b) => [options(configMap('c', { a, b }), { replaceOn: ['data.a'] })];
  await stack.up(version('1', '1'));
  expect([actions(await stack.up(version('1', '2'))), actions(await stack.up(version('2', '2')))]).toEqual([
    ['update ConfigMap/c'],
    ['replace ConfigMap/c'],
  ]);
});

test('dependsOn means ready, even with no waiting; wait and timeout say what ready is', async () => {
  const stack = await newStack('bare');
  const gate = (timeout) => options(configMap('gate'), { timeout, wait: ({ data }) => data.open === 'yes' });
  const program = (timeout) => [options(configMap('after'), { dependsOn: gate(timeout) }), gate(timeout)];
  expect((await failure(stack.up(program('1s'), { wait: false }))).message).toContain('is not ready after 1s');
  expect(await stack.read(configMap('after'))).toBeUndefined();
  const running = stack.up(program('1m'), { wait: false });
  await stack.client.patch(ConfigMap, { name: 'gate' }, { data: { open: 'yes' } });
  await running;
  stack.events.length = 0;
  await stack.down();
  expect(stack.events.filter(({ phase }) => phase === 'deleted').map(({ object }) => object.name)).toEqual([
    'after',
    'gate',
  ]);
  expect((await failure(stack.plan([options(configMap('x'), { dependsOn: other })]))).message).toContain(
    'which is not in the program',
  );
});

test('hashed content rolls its workloads, and plain content leaves them alone', async () => {
  const stack = await newStack('bare');
  const envFrom = [{ configMapRef: { name: 'plain' } }, { secretRef: { name: 'rolls' } }];
  const deploy = async (plain, rolls) =>
    actions(
      await stack.up(
        [
          configMap('plain', { plain }),
          hashed(secret('rolls', { rolls })),
          deployment('web', { container: { envFrom } }),
        ],
        { wait: false },
      ),
    );
  await deploy('1', '1');
  expect(await deploy('2', '1')).toEqual(['update ConfigMap/plain']);
  expect(await deploy('2', '2')).toEqual(['update Deployment/web', 'update Secret/rolls']);
  expect(await deploy('2', '2')).toEqual([]);
});

test('a patch owns some fields, puts back what it displaced, and never makes or deletes its target', async () => {
  const stack = await newStack('bare');
  const patch = (data) => ConfigMap.patch({ metadata: { name: 'theirs' }, data });
  const data = async () => (await stack.read(patch())).data;
  expect((await failure(stack.up([patch({ a: 'ours' })]))).message).toContain(
    'does not exist, so it cannot be patched',
  );
  await stack.kubectl('create -f -', configMap('theirs', { a: 'theirs', b: 'theirs', c: 'theirs' }));
  expect((await failure(stack.up([patch({ a: 'ours' })]))).code).toBe('field-conflict');
  await stack.up([patch({ a: 'ours', b: 'ours', d: 'ours' })], { forceConflicts: true });
  expect([await data(), (await stack.status()).drifted]).toEqual([
    { a: 'ours', b: 'ours', c: 'theirs', d: 'ours' },
    false,
  ]);
  await stack.up([patch({ a: 'ours', d: 'ours' })]);
  expect(await data()).toEqual({ a: 'ours', b: 'theirs', c: 'theirs', d: 'ours' });
  expect(actions(await stack.down())).toEqual(['release ConfigMap/theirs']);
  expect(await data()).toEqual({ a: 'theirs', b: 'theirs', c: 'theirs' });
});

test("a patch waits for a new namespace's default account", async () => {
  const stack = await newStack('full', { create: false });
  const patch = ServiceAccount.patch({ metadata: { name: 'default' }, automountServiceAccountToken: false });
  await stack.up([patch]);
  expect((await stack.read(patch)).automountServiceAccountToken).toBe(false);
});

test('shrinking a StatefulSet that then deletes claims needs consent', async () => {
  const stack = await newStack('bare');
  const spec = {
    serviceName: 'db',
    volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim('x').spec }],
    persistentVolumeClaimRetentionPolicy: { whenScaled: 'Delete' },
  };
  const deploy = (replicas) => stack.up([workload('StatefulSet', 'db', { ...spec, replicas })], { wait: false });
  await deploy(3);
  expect((await failure(deploy(2))).code).toBe('data-loss');
});

const migration = (image, spec = {}) => task(job('migrate', { container: { image }, ...spec }));

test('a task runs once for each version, again if it failed, and not in a rollback', async () => {
  const stack = await newStack();
  const deploy = async (...objects) => actions(await stack.up(objects));
  expect(await deploy(migration('a:1'))).toEqual(['create Job/migrate']);
  await stack.kubectl('delete job migrate');
  expect([await deploy(migration('a:1')), (await stack.status()).healthy]).toEqual([[], true]);
  expect(await deploy(migration('a:2'))).toEqual(['create Job/migrate']);
  expect(actions(await stack.rollback())).toEqual([]);

  const failing = migration('a:3', { backoffLimit: 0, annotations: { 'kubelathe/simulate': 'failure' } });
  const objects = [failing, options(configMap('after'), { dependsOn: failing })];
  expect((await failure(stack.up(objects))).code).toBe('not-ready');
  expect((await stack.plan(objects)).changes).toMatchObject([
    { action: 'replace', note: 'its last run failed' },
    { action: 'create' },
  ]);
});

test('a task is not replaced while it runs', async () => {
  const stack = await newStack('bare');
  await stack.up([migration('a:1')], { wait: false });
  const image = async () => (await stack.read(migration()))?.spec.template.spec.containers[0].image;
  expect((await failure(stack.up([migration('a:2')], { timeout: 500 }))).message).toContain('is still running');
  expect(await image()).toBe('a:1');
  stack.events.length = 0;
  const running = stack.up([migration('a:2')], { wait: false });
  await until(() => stack.events.some(({ phase }) => phase === 'waiting'));
  await stack.setStatus(migration(), jobEnded('Complete'));
  await running;
  expect(await image()).toBe('a:2');
});

test('a Job that its TTL removed is not drift', async () => {
  const stack = await newStack();
  const objects = [job('once', { ttlSecondsAfterFinished: 0 })];
  await stack.up(objects);
  await until(async () => !(await stack.read(objects[0])));
  expect([(await stack.up(objects)).changes, await stack.status()]).toMatchObject([
    [],
    { healthy: true, drifted: false },
  ]);
});
