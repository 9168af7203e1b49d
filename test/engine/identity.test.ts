import { expect, test } from 'vitest';
import { options } from '../../src/index.js';
import { failure, newStack, unique } from '../support/cluster.js';
import { configMap, definition, widget } from '../support/objects.js';

/** A stack on a cluster that serves a kind called Widget in each of two groups, and a `Widget/w` of each. */
async function twins() {
  const stack = await newStack('bare');
  const groups = [`${unique('a')}.test`, `${unique('b')}.test`];
  await stack.up(
    groups.map((group) => definition(group)),
    { stack: 'crds' },
  );
  const [a, b] = groups.map((group) => widget(group, 'w'));
  return { stack, groups, a, b };
}

test('an atomic run that creates one twin and adopts the other deletes only the first', async () => {
  const { stack, a, b } = await twins();
  await stack.up([configMap('base')]);
  const { uid } = (await stack.client.create(b)).metadata;
  const never = options(configMap('never'), { wait: () => false, timeout: '1s' });
  await failure(stack.up([a, b, never], { atomic: true, adopt: true }));
  expect([await stack.read(a), (await stack.read(b)).metadata.uid]).toEqual([undefined, uid]);
});

test('plans that delete different twins have different digests', async () => {
  const { stack, a, b } = await twins();
  await stack.up([a, b]);
  const reviewed = await stack.plan([a]);
  expect((await failure(stack.up([b], { expect: reviewed.digest }))).code).toBe('plan-changed');
});

test('a protected twin does not shield the other', async () => {
  const { stack, a, b } = await twins();
  await stack.up([options(a, { protect: true }), b, configMap('base')]);
  expect((await failure(stack.up([configMap('base')]))).details).toHaveLength(1);
});

test('--adopt refuses a name that fits both twins, and takes the one that Kind.group/name names', async () => {
  const { stack, groups, a, b } = await twins();
  for (const object of [a, b]) await stack.client.create(object);
  const adopt = (names) => stack.cli(['up', '--yes', `--adopt=${names.join()}`], [a, b]);
  const [first, second] = groups.map((group) => `Widget.${group}/w`);
  expect(await adopt(['Widget/w'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`Widget.${groups[1]}/${stack.namespace}/w`),
  });
  expect((await adopt([first])).stderr).toContain('1 object already exists');
  expect(await adopt([first, second])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`adopt Widget.${groups[0]} ${stack.namespace}/w`),
  });
});
