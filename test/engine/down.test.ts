import { describe, expect, test } from 'vitest';
import { connect } from '../../src/client/client.js';
import { options } from '../../src/index.js';
import { actions, failure, newStack, unique } from '../support/cluster.js';
import { claim, configMap, definition, deployment, namespace, widget } from '../support/objects.js';
import { startProxy } from '../support/proxy.js';

test('a namespace that the stack made for itself stays until down, and then goes last', async () => {
  const stack = await newStack('full', { create: false });
  expect(actions(await stack.up([deployment('web')]))).toEqual([
    'create Deployment/web',
    `create Namespace/${stack.namespace}`,
  ]);
  expect((await stack.up([deployment('web')])).changes).toEqual([]);
  await stack.down();
  expect(stack.events.filter(({ phase }) => phase === 'deleted').map(({ object }) => object.kind)).toEqual([
    'Deployment',
    'Namespace',
  ]);
  expect(await stack.read(namespace(stack.namespace))).toBeUndefined();
  expect((await stack.down()).changes).toEqual([]);
});

test('whatever a deletion takes along needs consent, asked before any change', async () => {
  const stack = await newStack();
  const [group, other] = [`${unique('g')}.test`, unique('ns')];
  await stack.up([namespace(other), definition(group), claim('data'), configMap('owner'), configMap('plain')]);
  const { uid } = (await stack.read(configMap('owner'))).metadata;
  await stack.client.create(configMap('tenant', {}, { namespace: other }));
  await stack.client.create(widget(group, 'handmade'));
  const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'owner', uid }];
  await stack.client.create({ ...claim('child'), metadata: { name: 'child', ownerReferences } });
  // As Cilium does for a Pod, with no `controller: true`. This one needs no consent.
  await stack.client.create(configMap('endpoint', {}, { ownerReferences }));

  const error = await failure(stack.down({ allowDataLoss: ['persistentvolumeclaim/child'] }));
  expect(error.code).toBe('data-loss');
  expect(error.details.toSorted()).toEqual([
    expect.stringContaining('Widget'),
    expect.stringContaining('tenant'),
    expect.stringContaining('data in it'),
  ]);
  expect(await stack.read(configMap('plain'))).toBeDefined();
  expect((await stack.down({ allowDataLoss: true })).changes).toHaveLength(5);
});

test('a Namespace is not pruned from under objects that stay', async () => {
  const stack = await newStack('bare');
  const other = unique('ns');
  const inside = configMap('a', {}, { namespace: other });
  await stack.up([namespace(other), inside]);
  expect((await failure(stack.up([inside], { allowDataLoss: true }))).message).toContain('that the program still has');
});

test('down in the wrong namespace says where the stack is', async () => {
  const stack = await newStack('bare');
  const name = unique('elsewhere');
  await stack.up([configMap('a')], { stack: name });
  expect((await stack.down({ stack: name, namespace: 'default' })).changes).toEqual([]);
  expect(stack.events).toContainEqual({
    type: 'warning',
    message: expect.stringContaining(`there is one in ${stack.namespace}`),
  });
});

describe.concurrent('the namespace that up made stays, and down succeeds, if it holds', () => {
  test.for([
    ["a neighbour's stack", (stack) => stack.up([configMap('kept')], { stack: 'neighbour' })],
    ['an object made by hand', (stack) => stack.client.create(configMap('kept'))],
    ['a retained object', (stack) => stack.up([configMap('own'), options(configMap('kept'), { retain: true })])],
  ])('%s', async ([, arrive]) => {
    const stack = await newStack('bare', { create: false });
    await stack.up([configMap('own')]);
    await arrive(stack);
    expect(actions(await stack.down({ allowDataLoss: true }))).toContain(`release Namespace/${stack.namespace}`);
    const { metadata } = await stack.read(namespace(stack.namespace));
    expect([metadata.deletionTimestamp, await stack.read(configMap('own'))]).toEqual([undefined, undefined]);
    expect(await stack.read(configMap('kept'))).toBeDefined();
    expect((await failure(stack.status())).code).toBe('no-such-stack');
  });

  test('what came after the plan', async () => {
    const stack = await newStack('bare', { create: false });
    await stack.up([configMap('own')]);
    const plan = await stack.down({ confirm: async () => Boolean(await stack.client.create(claim('late'))) });
    expect(actions(plan)).toEqual(['delete ConfigMap/own', `release Namespace/${stack.namespace}`]);
    expect((await stack.read(namespace(stack.namespace))).metadata.deletionTimestamp).toBeUndefined();
  });
});

test('a down that stops while it erases the state leaves no revision that has lost its objects', async () => {
  const stack = await newStack('bare');
  await stack.up([configMap('old')]);
  const proxy = await startProxy(stack.kubeconfig, {
    intercept: ({ method, url }) => method === 'DELETE' && url.includes('/configmaps/kubelathe.app') && 403,
  });
  await failure(stack.down({ client: connect({ kubeconfig: proxy.kubeconfig, env: {} }) }));
  expect([proxy.requests.some(({ fault }) => fault), await stack.history()]).toEqual([true, ['2 unfinished']]);

  const neverReady = options(configMap('new'), { wait: () => false, timeout: '100ms' });
  const error = await failure(stack.up([neverReady], { atomic: true }));
  expect([error.details, await stack.read(configMap('new'))]).toEqual([
    [expect.stringContaining('No revision had succeeded')],
    undefined,
  ]);
});
