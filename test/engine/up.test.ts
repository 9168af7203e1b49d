import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { connect } from '../../src/client/client.js';
import { ConfigMap, Secret } from '../../src/generated/api/core/v1.js';
import { startSandbox } from '../../src/testing/index.js';
import { actions, failure, newStack, unique } from '../support/cluster.js';
import { configMap, definition, deployment, namespace, secret, service, widget } from '../support/objects.js';
import { startProxy } from '../support/proxy.js';
import { RELEASE } from '../support/tools.js';

const names = async (stack, kind) => (await stack.client.list(kind)).map(({ metadata }) => metadata.name);

test('create, update and prune, with a plan that names each field', async () => {
  const stack = await newStack('bare');
  const web = (image) => deployment('web', { replicas: 0, container: { image } });
  expect(actions(await stack.up([configMap('a'), configMap('b'), web('app:1')]))).toEqual([
    'create ConfigMap/a',
    'create ConfigMap/b',
    'create Deployment/web',
  ]);

  const next = [web('app:2'), configMap('a', { 'new.key': 'x' })];
  const planned = await stack.plan(next);
  expect(planned.changes).toMatchObject([
    {
      action: 'update',
      fields: [{ path: 'spec.template.spec.containers[name=main].image', before: 'app:1', after: 'app:2' }],
    },
    {
      action: 'update',
      fields: [
        { path: 'data["new.key"]', after: 'x' },
        { path: 'data.key', before: 'value' },
      ],
    },
    { action: 'delete', apiVersion: 'v1', kind: 'ConfigMap', namespace: stack.namespace, name: 'b' },
  ]);
  expect((await stack.up(next, { wait: false })).digest).toBe(planned.digest);
  expect(await names(stack, ConfigMap)).toEqual(['a', 'kubelathe.app']);
  expect((await stack.read(configMap('a'))).data).toEqual({ 'new.key': 'x' });
});

test('the state is an ApplySet parent, and labels its members', async () => {
  const stack = await newStack('bare');
  const other = (await newStack('bare')).namespace;
  await stack.up([deployment('web', { replicas: 0 }), configMap('far', {}, { namespace: other })]);
  const id = `applyset-${createHash('sha256').update(`kubelathe.app.${stack.namespace}.ConfigMap.`).digest('base64url')}-v1`;
  expect((await stack.read(configMap('kubelathe.app'))).metadata).toMatchObject({
    labels: { 'applyset.kubernetes.io/id': id },
    annotations: {
      'applyset.kubernetes.io/tooling': expect.stringMatching(/^kubelathe\/v/),
      'applyset.kubernetes.io/contains-group-kinds': 'ConfigMap,Deployment.apps',
      'applyset.kubernetes.io/additional-namespaces': other,
    },
  });
  expect(await stack.kubectl(`get deploy -o name -l applyset.kubernetes.io/part-of=${id}`)).toBe(
    'deployment.apps/web\n',
  );
});

test('an unchanged stack costs a few reads and no write, whatever its size', async () => {
  const stack = await newStack('bare');
  const objects = Array.from({ length: 60 }, (_, index) =>
    index % 2 ? configMap(`c${index}`) : secret(`s${index}`, { key: 'value' }),
  );
  await stack.up(objects);
  const proxy = await startProxy(stack.kubeconfig);
  expect(
    await stack.up(objects.toReversed(), { client: connect({ kubeconfig: proxy.kubeconfig, env: {} }) }),
  ).toMatchObject({ changes: [], unchanged: 60 });
  expect(proxy.requests.map(({ method }) => method)).toEqual(Array(7).fill('GET'));
});

describe('nothing changes', () => {
  test.each([true, false])('when the server refuses objects (the namespace exists: %s)', async (create) => {
    const stack = await newStack('bare', { create });
    const twice = deployment('twice', { container: { env: [{ name: 'A' }, { name: 'A' }] } });
    const error = await failure(
      stack.up([
        configMap('fine'),
        service('bad', { ports: [{ port: 0 }] }),
        deployment('typo', { replcas: 1 }),
        twice,
      ]),
    );
    expect(error.code).toBe('rejected');
    expect(error.details.join('\n')).toMatch(
      /Service .*\/bad\n.*spec\.ports\[0\]\.port[^]*\/typo\n.*\.spec\.replcas[^]*\/twice\n.*\.env: duplicate/,
    );
    expect([
      await names(stack, ConfigMap),
      await names(stack, Secret),
      Boolean(await stack.read(namespace(stack.namespace))),
    ]).toEqual([[], [], create]);
  });

  test('when a kind is not served', async () => {
    const stack = await newStack('bare');
    const error = await failure(
      stack.up([configMap('fine'), { ...deployment('old'), apiVersion: 'extensions/v1beta1' }]),
    );
    expect(error).toMatchObject({ code: 'unknown-kind', hint: 'It serves Deployment in apps/v1.' });
    expect(await names(stack, ConfigMap)).toEqual([]);
  });

  test('when two objects become one through the default namespace', async () => {
    const stack = await newStack('bare');
    const error = await failure(stack.up([configMap('a'), configMap('a', {}, { namespace: stack.namespace })]));
    expect([error.code, await names(stack, ConfigMap)]).toEqual(['duplicate-object', []]);
  });
});

describe('access', () => {
  test('rights in one namespace are enough', async () => {
    const stack = await newStack();
    const through = await stack.account('edit');
    const objects = [deployment('web'), service('web'), secret('s', { key: 'value' })];
    for (const [args, input] of [
      [['plan'], objects],
      [['up', '--yes'], objects],
      [['up', '--yes'], objects.slice(1)],
      [['status']],
      [['down', '--yes']],
    ]) {
      expect(await stack.cli(args, input, { through })).toMatchObject({ code: 0 });
    }
    expect([await stack.read(objects[1]), await names(stack, Secret)]).toEqual([undefined, []]);
  });

  test('a new kind may be listed late', async () => {
    const stack = await newStack('bare');
    const group = `${stack.namespace}.example.com`;
    let misses = 0;
    const proxy = await startProxy(stack.kubeconfig, {
      intercept: ({ url }) => (url === `/apis/${group}/v1` && ++misses < 12 ? 404 : undefined),
    });
    const objects = [definition(group), widget(group, 'a')];
    expect(await stack.cli(['up', '--yes'], objects, { through: proxy.kubeconfig })).toMatchObject({ code: 0 });
    expect(proxy.requests.filter(({ fault }) => fault === 404)).toHaveLength(11);
    expect(await stack.read(objects[1])).toMatchObject({ spec: { size: 1 } });
  });

  test('a broken API group stops no other', async ({ onTestFinished }) => {
    // On a shared cluster, the broken group would count as a loss in every other test's deletion of a Namespace.
    const sandbox = await startSandbox({ kube: RELEASE, controllers: false });
    onTestFinished(() => sandbox.stop());
    const stack = await newStack(sandbox.kubeconfig);
    const group = `${unique('broken')}.test`;
    const spec = {
      group,
      version: 'v1',
      service: { namespace: stack.namespace, name: 'absent' },
      groupPriorityMinimum: 1,
      versionPriority: 1,
      insecureSkipTLSVerify: true,
    };
    await stack.client.apply({
      apiVersion: 'apiregistration.k8s.io/v1',
      kind: 'APIService',
      metadata: { name: `v1.${group}` },
      spec,
    });
    await expect.poll(async () => (await stack.client.discover(group)).failures).toHaveLength(1);
    await stack.up([configMap('a'), configMap('b')]);
    expect(actions(await stack.up([configMap('a')]))).toEqual(['delete ConfigMap/b']);
  });
});
