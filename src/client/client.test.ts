import { describe, expect, test } from 'vitest';
import { failure, newStack, unique } from '../../test/support/cluster.js';
import { configMap, definition, deployment, widget } from '../../test/support/objects.js';
import { startProxy } from '../../test/support/proxy.js';
import { Deployment } from '../generated/api/apps/v1.js';
import { ConfigMap, Endpoints, Pod } from '../generated/api/core/v1.js';
import { connect } from './client.js';

async function proxied(options?) {
  const stack = await newStack('bare');
  const proxy = await startProxy(stack.kubeconfig, options);
  return {
    direct: stack.client,
    proxy,
    client: connect({ kubeconfig: proxy.kubeconfig, namespace: stack.namespace, env: {} }),
  };
}

describe.each([
  ['2.0', {}],
  ['1.1', { http1: true }],
])('over HTTP/%s', (version, options) => {
  test('apply, get, patch, update, list and delete', async () => {
    const { client, proxy } = await proxied(options);
    const key = { name: 'a' };
    expect(await client.find(ConfigMap, key)).toBeUndefined();
    await client.apply(configMap('a'), { dryRun: true });
    expect((await failure(client.get(ConfigMap, key))).status).toMatchObject({ code: 404, reason: 'NotFound' });

    const applied = await client.apply(configMap('a'));
    await client.patch(ConfigMap, key, { data: { merged: 'é' } });
    await client.patch(ConfigMap, key, [{ op: 'remove', path: '/data/key' }]);
    expect((await failure(client.update(applied))).status.code).toBe(409);
    expect(await client.list(ConfigMap)).toMatchObject([{ kind: 'ConfigMap', data: { merged: 'é' } }]);
    expect(
      (await failure(client.apply(configMap('a', { merged: 'x' }), { fieldManager: 'other' }))).status.reason,
    ).toBe('Conflict');

    expect((await failure(client.delete(ConfigMap, key, { preconditions: { uid: 'other' } }))).status.code).toBe(409);
    expect([await client.delete(ConfigMap, key), await client.delete(ConfigMap, key)]).toEqual(['deleted', 'absent']);
    expect(new Set(proxy.requests.map(({ httpVersion }) => httpVersion))).toEqual(new Set([version]));
  });

  test('a watch resumes after a cut, and lists again when its version is too old', async () => {
    const { client, direct, proxy } = await proxied(options);
    await direct.apply(configMap('old'));
    const seen = [];
    const controller = new AbortController();
    const watching = (async () => {
      for await (const { type, object } of client.watch(ConfigMap, { signal: controller.signal }))
        seen.push(`${type} ${object.metadata.name}`);
    })();
    const lists = () => proxy.requests.filter(({ url }) => !url.includes('watch=')).length;
    await expect.poll(() => proxy.requests.length).toBe(2);

    proxy.cut();
    await direct.apply(configMap('during-cut'));
    await expect.poll(() => seen).toEqual(['ADDED old', 'ADDED during-cut']);
    expect(lists()).toBe(1);

    proxy.intercept = async () => {
      proxy.intercept = () => undefined;
      await direct.delete(ConfigMap, { name: 'old' });
      await direct.apply(configMap('during-cut', { key: 'changed' }));
      return 410;
    };
    proxy.cut();
    await expect.poll(() => seen.slice(2)).toEqual(['DELETED old', 'MODIFIED during-cut']);
    expect(lists()).toBe(2);
    controller.abort();
    await watching;
  });

  test('passing failures are retried where that is safe', async () => {
    const { client, direct, proxy } = await proxied(options);
    await client.resource(ConfigMap);
    const faults = [429, 503, 'reset', 'lose'];
    proxy.intercept = () => faults.shift();
    expect((await client.apply(configMap('a'))).data).toEqual({ key: 'value' });
    expect(faults).toEqual([]);

    faults.push('lose');
    expect((await failure(client.create(configMap('', {}, { generateName: 'once-' })))).code).toBe('unreachable');
    expect(await direct.list(ConfigMap)).toHaveLength(2);
  });

  test('an answer that is cut short is never taken for the whole', async () => {
    const { client, proxy } = await proxied(options);
    await client.resource(ConfigMap);
    const faults = ['truncate'];
    proxy.intercept = () => faults.shift();
    expect((await failure(client.apply(configMap('a', { 'no key': '' })))).status).toMatchObject({
      code: 422,
      reason: 'Invalid',
    });
    expect(faults).toEqual([]);
  });
});

test('lists are paged, and many requests share one connection', async () => {
  const { client, proxy } = await proxied();
  await Promise.all(
    Array.from({ length: 25 }, (_, index) =>
      client.apply(configMap(`c${index}`, {}, { labels: { even: String(index % 2 === 0) } })),
    ),
  );
  const sizes = [];
  for await (const { items, remaining } of client.pages(ConfigMap, { pageSize: 10 }))
    sizes.push([items.length, remaining]);
  expect(sizes).toEqual([
    [10, 15],
    [10, 5],
    [5, 0],
  ]);
  expect(await client.list(ConfigMap, { pageSize: 4, labelSelector: { even: 'true' } })).toHaveLength(13);
  expect(proxy.connections).toBe(1);
});

test('more watches than one connection takes hold up no request', async () => {
  const { client } = await newStack('bare');
  let synced = 0;
  const watches = Array.from({ length: 300 }, () => client.watch(ConfigMap, { onSynced: () => synced++ }).next());
  await expect.poll(() => synced).toBe(300);
  await client.apply(configMap('a'));
  expect((await Promise.all(watches)).every(({ value }) => value.type === 'ADDED')).toBe(true);
  client.close();
});

test('an empty name never reaches the collection', async () => {
  const { client } = await newStack('bare');
  await client.apply(configMap('kept'));
  expect((await failure(client.delete(ConfigMap, { name: '' }))).code).toBe('usage');
  expect(await client.list(ConfigMap)).toHaveLength(1);
});

test('subresources and logs', async () => {
  const { client, kubeconfig, namespace } = await newStack();
  const key = { name: 'web' };
  await client.apply(deployment('web'));
  await client.patch(Deployment, key, { spec: { replicas: 2 } }, { subresource: 'scale' });
  expect(await client.getSubresource(Deployment, key, 'scale')).toMatchObject({ kind: 'Scale', spec: { replicas: 2 } });

  await expect
    .poll(async () => (await client.list(Pod)).map(({ status }) => status.phase))
    .toEqual(['Running', 'Running']);
  const [{ metadata }] = await client.list(Pod);
  expect(await client.logs(metadata, { tailLines: 5 })).toMatch(/^main is simulated.*\n$/);
  expect((await client.followLogs(metadata).next()).value).toMatch(/^main is simulated/);

  const faults = ['truncate', undefined, 'truncate'];
  const proxy = await startProxy(kubeconfig, { intercept: ({ url }) => url.includes('/log') && faults.shift() });
  const shaky = connect({ kubeconfig: proxy.kubeconfig, namespace, env: {} });
  expect(await shaky.logs(metadata)).toMatch(/^main is simulated.*\n$/);
  expect((await failure(shaky.followLogs(metadata).next())).code).toBe('unreachable');
  expect(faults).toEqual([]);
});

test('discovery finds a kind that came after the first look, and warnings are heard', async () => {
  const { kubeconfig, namespace } = await newStack('bare');
  const warnings = [];
  const client = connect({ kubeconfig, namespace, env: {}, onWarning: (message) => warnings.push(message) });
  const group = `${unique('g')}.test`;
  expect((await failure(client.apply(widget(group, 'w')))).code).toBe('unknown-kind');
  await client.apply(definition(group));
  await expect
    .poll(() => client.resource(widget(group, 'w')))
    .toMatchObject({ plural: 'widgets', namespaced: true, subresources: ['status'] });
  expect((await client.apply(widget(group, 'w'))).metadata.namespace).toBe(namespace);
  expect((await client.discover('apps')).resources.map(({ kind }) => kind)).toContain('StatefulSet');

  await client.list(Endpoints);
  expect(warnings).toEqual([expect.stringContaining('deprecated')]);
  const own = [];
  await client.apply(Endpoints({ metadata: { name: 'e' } }), { onWarning: (message) => own.push(message) });
  expect([own, warnings.length]).toEqual([[expect.stringContaining('deprecated')], 2]);
});

test("a write to a subresource passes the server's warnings to its own listener", async () => {
  const { client } = await newStack('bare');
  const account = await client.create({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'a' } });
  const request = { apiVersion: 'authentication.k8s.io/v1', kind: 'TokenRequest', spec: { größe: 1 } };
  const warnings = [];
  await client.createSubresource(account, account.metadata, 'token', request, { onWarning: (w) => warnings.push(w) });
  expect(warnings).toEqual([expect.stringContaining('größe')]);
});

test('DISABLE_HTTP2 chooses HTTP/1.1, as for kubectl', async () => {
  const { proxy } = await proxied({ tls: { allowHTTP1: true } });
  for (const env of [{}, { DISABLE_HTTP2: '1' }]) await connect({ kubeconfig: proxy.kubeconfig, env }).version();
  expect(proxy.requests.map(({ httpVersion }) => httpVersion)).toEqual(['2.0', '1.1']);
});
