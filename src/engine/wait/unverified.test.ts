import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { failure, newStack, unique, until } from '../../../test/support/cluster.js';
import { configMap, definition, deployment, widget } from '../../../test/support/objects.js';
import { health, options, stack as stackOf } from '../../index.js';

/** So long that a run which spends it cannot pass. */
const FOR_EVER = { firstStatusTime: 3_600_000, timeout: 3_600_000 };
const isAwaited = (stack) => until(() => stack.events.some(({ message }) => message?.includes('has no status yet')));

async function withWidgets(version = {}) {
  const group = `${unique('g')}.test`;
  const crd = definition(group, { versions: [{ name: 'v1', ...version }] });
  return { stack: await newStack('bare'), crd, named: (name) => widget(group, name) };
}

describe.concurrent('a custom resource with no status', () => {
  test('is reported as unverified by up and status, and costs an unchanged up no time', async () => {
    const { stack, crd, named } = await withWidgets();
    const objects = [crd, named('w')];
    const { code, stdout, stderr } = await stack.cli(['up', '--yes', '-o', 'json'], objects);
    expect(stderr).toMatch(/its controller has 5s[^]*ready +Widget \S+w: unverified[^]*Left unverified.*Widget \S+w\./);
    expect([code, JSON.parse(stdout).unverified]).toMatchObject([0, [{ kind: 'Widget', name: 'w' }]]);
    const { healthy, objects: statuses } = await stack.status();
    expect([healthy, statuses.filter(({ unverified }) => unverified)]).toMatchObject([
      true,
      [{ name: 'w', health: 'ready' }],
    ]);
    expect((await stack.cli(['status'])).stdout).toContain('2 of 2 objects ready (1 unverified)');
    expect((await stack.up([...objects, configMap('c')], FOR_EVER)).unverified).toHaveLength(1);

    await stack.setStatus(named('w'), { conditions: [{ type: 'Ready', status: 'True' }] });
    expect(await stack.up(objects)).not.toHaveProperty('unverified');
    expect((await stack.status()).objects.filter(({ unverified }) => unverified)).toEqual([]);
  });

  test('is judged by a status that comes in time, and holds up its dependants until then', async () => {
    const { stack, crd, named } = await withWidgets();
    const first = named('w');
    const running = failure(stack.up([crd, first, options(configMap('c'), { dependsOn: first })], FOR_EVER));
    await isAwaited(stack);
    await stack.setStatus(first, { conditions: [{ type: 'Stalled', status: 'True', message: 'no such size' }] });
    expect((await running).message).toContain('failed: no such size');
    expect(await stack.read(configMap('c'))).toBeUndefined();
  });

  test('is watched for as long as its controller may be on its way, without holding up its dependants', async () => {
    const { stack, crd, named } = await withWidgets();
    const first = named('w');
    const objects = [crd, first, deployment('operator'), options(configMap('c'), { dependsOn: first })];
    const running = failure(stack.up(objects, { firstStatusTime: 100 }));
    await until(() => stack.read(configMap('c')));
    await sleep(1500);
    await stack.setStatus(first, { conditions: [{ type: 'Stalled', status: 'True', message: 'no such size' }] });
    expect((await running).message).toContain('failed: no such size');
  });

  test('shares its time with a whole chain of others', async () => {
    const { stack, crd, named } = await withWidgets();
    const chain = [named('w0')];
    // A time for each would outlast the test.
    while (chain.length < 50) chain.push(options(named(`w${chain.length}`), { dependsOn: chain.at(-1) }));
    expect((await stack.up([crd, chain], { firstStatusTime: 3000 })).unverified).toHaveLength(50);
  });

  test('counts if only the schema declares a status', async () => {
    const { stack, crd, named } = await withWidgets({ subresources: {} });
    expect((await stack.up([crd, named('w')])).unverified).toHaveLength(1);
  });

  test('is not waited for if its CRD declares no status', async () => {
    const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
    const { stack, crd, named } = await withWidgets({ subresources: {}, schema });
    expect(await stack.up([crd, named('w')], FOR_EVER)).not.toHaveProperty('unverified');
    expect((await stack.status()).objects.filter(({ unverified }) => unverified)).toEqual([]);
  });

  test('is not waited for if the program says when it is ready, or under --no-wait', async () => {
    const { stack, crd, named } = await withWidgets();
    const program = stackOf({ name: 'app', objects: [crd, named('a')], health: [health(named('a'), () => true)] });
    expect(await stack.up(program, FOR_EVER)).not.toHaveProperty('unverified');
    expect((await stack.status({ program })).objects.filter(({ unverified }) => unverified)).toEqual([]);
    expect(await stack.up([crd, options(named('b'), { wait: false })], FOR_EVER)).not.toHaveProperty('unverified');
    expect(await stack.up([crd, named('c')], { ...FOR_EVER, wait: false })).not.toHaveProperty('unverified');
  });
});
