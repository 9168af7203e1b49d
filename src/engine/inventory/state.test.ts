import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { failure, newStack, until } from '../../../test/support/cluster.js';
import { ROOT } from '../../../test/support/files.js';
import { configMap, deployment, secret } from '../../../test/support/objects.js';
import { ConfigMap } from '../../generated/api/core/v1.js';
import { stack as named } from '../../index.js';
import { formatPath, parsePath } from '../../objects/field-path.js';
import { keyOf } from '../../objects/identity.js';
import { readYaml } from '../../yaml/read.js';
import { list } from '../operations/history.js';
import { decodeInventory, encodeInventory } from './format.js';

test('an inventory reads back as it was written', () => {
  const word = fc.string({ minLength: 1 });
  const identity = fc.record({
    group: fc.constant('apps'),
    kind: fc.constant('StatefulSet'),
    namespace: fc.string(),
    name: word,
  });
  const fields = {
    identity,
    apiVersion: fc.constant('apps/v1'),
    uid: word,
    desiredHash: word,
    protect: fc.constant(true),
    done: fc.array(word),
    secret: fc.array(fc.array(word)),
  };
  const entries = fc.array(fc.record(fields, { requiredKeys: ['identity', 'apiVersion'] }));
  const property = fc.property(entries, word, (all, value) => {
    const inventory = {
      entries: new Map(all.map((entry) => [keyOf(entry.identity), entry])),
      revisions: [],
      charts: {},
      memo: {},
      outputs: { a: { value } },
    };
    expect(decodeInventory(encodeInventory(inventory))).toEqual(inventory);
  });
  fc.assert(property, { seed: 1 });
});

test('a field path reads back as it was written', () => {
  const name = fc.string({ minLength: 1 });
  const step = fc.oneof(name, fc.nat(), fc.record({ name }));
  fc.assert(
    fc.property(name, fc.array(step), (first, rest) => {
      expect(parsePath(formatPath([first, ...rest]))).toEqual([first, ...rest]);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('a large inventory is split, and shrinks again', async () => {
  const stack = await newStack('bare');
  const deploy = (blob) => stack.up(named({ name: 'app', objects: configMap('c'), outputs: { blob } }));
  const records = async () => (await stack.client.list(ConfigMap, { labelSelector: 'kubelathe/state-of' })).length;
  const blob = randomBytes(1_200_000).toString('base64');
  await deploy(blob);
  expect([await records(), (await stack.output('blob')) === blob]).toEqual([3, true]);
  await deploy('');
  expect(await records()).toBe(1);
});

test('a newer format is refused by name', async () => {
  const stack = await newStack('bare');
  await stack.up([configMap('c')]);
  await stack.client.patch(ConfigMap, { name: 'kubelathe.app' }, { data: { format: '2' } });
  expect((await failure(stack.up([configMap('c')]))).message).toContain('is stored in format 2');
  expect(await list({ client: stack.client, namespace: stack.namespace })).toEqual([]);
});

test('the Role in the manual is enough for a whole life', async () => {
  const stack = await newStack();
  const [, role] = /^```yaml\n([^]*?)^```/m.exec(readFileSync(join(ROOT, 'docs/pipelines.md'), 'utf8'));
  const through = await stack.account(readYaml(role, 'role')[0].value.rules);
  await until(async () => (await stack.cli(['plan'], [configMap('c')], { through })).code === 0);
  const crashing = deployment('web', {
    annotations: { 'kubelathe/simulate': 'crash-loop', 'kubelathe/simulate-log': 'oh no' },
  });
  expect((await stack.cli(['up', '--yes', '--fail-fast'], [crashing], { through })).stderr).toContain('oh no');
  for (const [args, input] of [
    [['up'], [deployment('web'), secret('s', { a: 'b' })]],
    [['up'], [configMap('c')]],
    [['rollback']],
    [['down']],
  ]) {
    const { code, stderr } = await stack.cli([...args, '--yes'], input, { through });
    expect(code === 0 ? '' : stderr).toBe('');
  }
});
