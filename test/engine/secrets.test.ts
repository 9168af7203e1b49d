import { expect, test } from 'vitest';
import { newStack } from '../support/cluster.js';
import { deployment, secret, service } from '../support/objects.js';

test('what the server normalizes is no change, even with no digest to go by', async () => {
  const stack = await newStack('bare');
  const web = (cpu) =>
    deployment('web', {
      replicas: 0,
      container: { resources: { requests: { cpu, memory: '1024Mi' }, limits: { cpu: '1000m', memory: '1.2Gi' } } },
    });
  const objects = [web(0.1), secret('s', { key: 'value' }), service('web')];
  const versions = () =>
    Promise.all(objects.map(async (object) => (await stack.read(object)).metadata.resourceVersion));
  await stack.up(objects);
  const before = await versions();
  expect((await stack.up(objects)).changes).toEqual([]);
  expect((await stack.up([web('100m'), ...objects.slice(1)])).changes).toEqual([]);
  expect(await versions()).toEqual(before);
});

test('a renamed stringData key leaves the live Secret, and the plan shows names alone', async () => {
  const stack = await newStack('bare');
  await stack.up([secret('s', { old: 'value' })]);
  expect((await stack.up([secret('s', { new: 'value' })])).changes[0].fields).toEqual([
    { path: 'data.new', after: '(secret)', secret: true },
    { path: 'data.old', before: '(secret)', secret: true },
  ]);
  expect((await stack.read(secret('s'))).data).toEqual({ new: btoa('value') });
});
