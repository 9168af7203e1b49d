import { expect, test } from 'vitest';
import { failure, newStack } from '../../test/support/cluster.js';
import { configMap } from '../../test/support/objects.js';
import { startProxy } from '../../test/support/proxy.js';
import { loadAccess } from './kubeconfig.js';
import { Transport } from './transport.js';
import { watchObjects } from './watch.js';

/** A watch whose requests meet the given faults in turn. No request is retried, so each fault reaches the watch. */
async function watchThrough(faults) {
  const { client, kubeconfig, namespace } = await newStack('bare');
  await client.apply(configMap('old'));
  const proxy = await startProxy(kubeconfig, { intercept: () => faults.shift() });
  const transport = new Transport(loadAccess({ kubeconfig: proxy.kubeconfig, env: {} }));
  const request = { path: `/api/v1/namespaces/${namespace}/configmaps`, retries: 0 };
  const events = watchObjects({
    list: () => transport.json(request).then(({ items, metadata }) => ({ items, ...metadata })),
    follow: (resourceVersion) => transport.lines({ ...request, query: { watch: true, resourceVersion } }),
  });
  const next = () => events.next().then(({ value }) => `${value.type} ${value.object.metadata.name}`);
  return { client, next };
}

test('a watch outlasts lists that fail after a 410, and reports what it missed', async () => {
  const faults = [undefined, 410, 503, 'reset', 429, 522];
  const { client, next } = await watchThrough(faults);
  expect(await next()).toBe('ADDED old');
  await client.delete(configMap('old'), { name: 'old' });
  await client.apply(configMap('new'));
  expect([await next(), await next(), faults]).toEqual(['DELETED old', 'ADDED new', []]);
});

test('a watch ends if its first list fails, or if a later one is forbidden', async () => {
  expect((await failure((await watchThrough([503])).next())).status.code).toBe(503);
  const { next } = await watchThrough([undefined, 410, 403]);
  await next();
  expect((await failure(next())).status.code).toBe(403);
});
