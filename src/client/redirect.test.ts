import { expect, test } from 'vitest';
import { failure, newStack } from '../../test/support/cluster.js';
import { kubectl } from '../../test/support/commands.js';
import { configMap } from '../../test/support/objects.js';
import { startProxy } from '../../test/support/proxy.js';
import { connect } from './client.js';

const redirect = (status, location) => ({ status, headers: { location } });

async function behindGateway(intercept) {
  const { kubeconfig, namespace } = await newStack('bare');
  const proxy = await startProxy(kubeconfig, { intercept });
  return { proxy, client: connect({ kubeconfig: proxy.kubeconfig, namespace, env: {} }) };
}

/** A gateway that serves the API only below /moved. */
const moved = (status) => (request) => {
  if (!request.url.startsWith('/moved')) return redirect(status, `/moved${request.url}`);
  request.url = request.url.slice('/moved'.length);
};

test('a 307 on the same server is followed, as by kubectl', async () => {
  const { client, proxy } = await behindGateway(moved(307));
  await client.create(configMap('a'));
  expect(proxy.requests.filter(({ write }) => write).map(({ fault }) => fault?.status)).toEqual([307, undefined]);
  const path = `/api/v1/namespaces/${client.namespace}/configmaps/a`;
  expect(await client.request({ path })).toEqual(JSON.parse(await kubectl(proxy.kubeconfig, ['get', '--raw', path])));
});

test('a 302 is followed by a read, and refused by a write', async () => {
  const { client } = await behindGateway(moved(302));
  expect((await failure(client.apply(configMap('a')))).message).toContain('which a PATCH cannot follow');
  expect(await client.list(configMap('a'))).toEqual([]);
});

test('credentials follow no redirect to another server', async () => {
  const other = await behindGateway(() => undefined);
  const { client } = await behindGateway(({ url }) => redirect(307, other.client.server + url));
  expect((await failure(client.version())).message).toContain("not the kubeconfig's server");
  expect(other.proxy.connections).toBe(0);
});

test.each([
  ['in a loop', redirect(302, '/login')],
  ['a web page', { status: 200, headers: { 'content-type': 'text/html' } }],
])('a redirect that ends %s is named', async (words, login) => {
  const { client } = await behindGateway(({ url }) => (url === '/login' ? login : redirect(302, '/login')));
  expect((await failure(client.version())).message).toMatch(new RegExp(`/login, .*${words}`));
});
