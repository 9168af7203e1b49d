import { existsSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { expect, inject, onTestFinished, test, vi } from 'vitest';
import { failure, kubeconfigLike, newStack } from '../../test/support/cluster.js';
import { kubectl } from '../../test/support/commands.js';
import { listen, sandboxIdentity } from '../../test/support/proxy.js';
import { readDocuments } from '../yaml/documents.js';
import { connect } from './client.js';

const EXPIRED = `e30.${Buffer.from('{"exp":1}').toString('base64url')}.c2ln`;

/**
 * An issuer that accepts each refresh token once, and a kubeconfig whose ID token has expired. The ID tokens are those of
 * a service account, which are JWTs that the API server accepts.
 */
async function signedIn({ config = {}, secretInForm = false, discovery = {}, answer = {} } = {}) {
  const { client } = await newStack('bare');
  const account = await client.create({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'a' } });
  const tokenRequest = { apiVersion: 'authentication.k8s.io/v1', kind: 'TokenRequest', spec: {} };
  const identity = sandboxIdentity(inject('bare'));
  const issuer = { spent: 0, discoveries: 0, posts: [] };
  const server = createServer(identity, async (request, response) => {
    const send = (code, body) =>
      response.writeHead(code, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (request.url === '/realm/.well-known/openid-configuration')
      return response.writeHead(302, { location: '/moved' }).end();
    if (request.url === '/moved') {
      issuer.discoveries++;
      return send(200, { token_endpoint: `https://${request.headers.host}/token`, ...discovery });
    }
    const form = Object.fromEntries(new URLSearchParams(await text(request)));
    issuer.posts.push({ ...form, authorization: request.headers.authorization });
    if (secretInForm !== 'client_secret' in form) return send(401, { error: 'invalid_client' });
    if (form.refresh_token !== `refresh-${issuer.spent}`) return send(400, { error: 'invalid_grant' });
    const next = `refresh-${++issuer.spent}`;
    const { status } = await client.createSubresource(account, account.metadata, 'token', tokenRequest);
    return send(200, { access_token: 'unused', id_token: status.token, refresh_token: next, ...answer });
  });
  const settings = {
    'idp-issuer-url': `https://127.0.0.1:${await listen(server)}/realm/`,
    'idp-certificate-authority-data': identity.cert.toString('base64'),
    'client-id': 'kube',
    'client-secret': 'a b:c+é',
    'id-token': EXPIRED,
    'refresh-token': 'refresh-0',
    ...config,
  };
  const newKubeconfig = (changes = {}) =>
    kubeconfigLike(inject('bare'), {
      user: { 'auth-provider': { name: 'oidc', config: { ...settings, ...changes } } },
    });
  const kubeconfig = newKubeconfig();
  return {
    issuer,
    kubeconfig,
    newKubeconfig,
    client: connect({ kubeconfig, env: {} }),
    stored: () =>
      readDocuments(readFileSync(kubeconfig, 'utf8'), kubeconfig)[0].value.users[0].user['auth-provider'].config,
  };
}

test.each([false, true])('the issuer is asked as kubectl asks it (secret in the form: %s)', async (secretInForm) => {
  const { issuer, client, kubeconfig, newKubeconfig, stored } = await signedIn({ secretInForm });
  await client.version();
  expect(stored()['refresh-token']).toBe('refresh-1');
  const ours = issuer.posts.splice(0);
  await kubectl(kubeconfig, ['get', '--raw=/version']);
  expect(issuer.posts).toEqual([]);

  issuer.spent = 0;
  await kubectl(newKubeconfig(), ['get', '--raw=/version']);
  expect(ours).toEqual(issuer.posts);
});

test('clients that share a kubeconfig spend each refresh token once', async () => {
  const { issuer, client, kubeconfig, stored } = await signedIn({ config: { 'id-token': undefined } });
  const clients = [client, connect({ kubeconfig, env: {} }), connect({ kubeconfig, env: {} })];
  await Promise.all([...clients, ...clients].map((each) => each.version()));
  expect([issuer.posts.length, existsSync(`${kubeconfig}.lock`)]).toEqual([1, false]);

  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 7_200_000 });
  onTestFinished(() => void vi.useRealTimers());
  await clients[2].version();
  expect(stored()['refresh-token']).toBe('refresh-2');
});

test('a refresh token that is not rotated stays, and a rotated one is kept even with no ID token', async () => {
  const steady = await signedIn({ answer: { refresh_token: undefined } });
  await steady.client.version();
  expect(steady.stored()['refresh-token']).toBe('refresh-0');

  const { client, stored } = await signedIn({ answer: { id_token: undefined } });
  expect((await failure(client.version())).message).toContain('no id_token');
  expect(stored()['refresh-token']).toBe('refresh-1');
});

test("kubectl's lock on the kubeconfig is waited for, and a stale one is named", async () => {
  const { issuer, client, kubeconfig } = await signedIn();
  const lock = `${kubeconfig}.lock`;
  writeFileSync(lock, '');
  utimesSync(lock, 1, 1);
  expect([(await failure(client.version())).hint, issuer.posts]).toEqual([expect.stringContaining(lock), []]);

  utimesSync(lock, new Date(), new Date());
  const version = client.version();
  await expect.poll(() => issuer.discoveries).toBe(2);
  rmSync(lock);
  expect(await version).toMatch(/^v1\./);
});

test('no refresh token is spent if its successor could not be saved', async () => {
  const { issuer, client, kubeconfig } = await signedIn();
  rmSync(kubeconfig);
  expect([(await failure(client.version())).message, issuer.posts]).toEqual([
    expect.stringContaining('cannot be written'),
    [],
  ]);
});

test.each([
  [{ config: { 'refresh-token': 'revoked' } }, '400: invalid_grant'],
  [{ config: { 'refresh-token': undefined } }, 'no refresh-token'],
  [{ config: { 'idp-issuer-url': undefined } }, 'no idp-issuer-url'],
  [{ config: { 'idp-certificate-authority-data': undefined } }, 'self-signed certificate'],
  [{ discovery: { token_endpoint: 'http://127.0.0.1:0/token' } }, 'which is not https'],
  [{ discovery: { token_endpoint: undefined } }, 'no token_endpoint'],
])('a refresh that fails names its cause, and leaves the kubeconfig alone: %j', async (options, cause) => {
  const { client, kubeconfig } = await signedIn(options);
  const before = readFileSync(kubeconfig, 'utf8');
  expect(await failure(client.version())).toMatchObject({
    code: 'credentials-failed',
    message: expect.stringContaining(cause),
  });
  expect([readFileSync(kubeconfig, 'utf8'), existsSync(`${kubeconfig}.lock`)]).toEqual([before, false]);
});
