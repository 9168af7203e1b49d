import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, inject, onTestFinished, test, vi } from 'vitest';
import { AUTHORITY, issue } from '../../test/support/certificates.js';
import { failure, kubeconfigLike, newStack } from '../../test/support/cluster.js';
import { fileWith, folderWith } from '../../test/support/files.js';
import { configMap } from '../../test/support/objects.js';
import { sandboxIdentity, startProxy } from '../../test/support/proxy.js';
import { connect } from './client.js';

const { token } = JSON.parse(readFileSync(inject('bare'), 'utf8')).users[0].user;
let authority, first, second;
beforeAll(async () => {
  authority = await issue('authority', AUTHORITY);
  const usage = 'extendedKeyUsage=clientAuth';
  [first, second] = await Promise.all(['first', 'second'].map((name) => issue(name, usage, authority)));
});

/** Each of these gives a user whose certificate can be replaced. The proxy asks for the certificate, and the API server for the token. */
function fromFiles() {
  const [cert, key] = ['cert', 'key'].map((name) => fileWith(name, first[name]));
  const rotate = (pair) => {
    writeFileSync(cert, pair.cert);
    writeFileSync(key, pair.key);
  };
  return { rotate, user: { token, 'client-certificate': cert, 'client-key': key } };
}

function fromPlugin() {
  const [file, apiVersion] = [join(folderWith(), 'answer'), 'client.authentication.k8s.io/v1beta1'];
  const rotate = ({ cert, key }) => {
    const expirationTimestamp = new Date(Date.now() + 3_600_000).toISOString();
    const status = { token, clientCertificateData: cert, clientKeyData: key, expirationTimestamp };
    writeFileSync(file, JSON.stringify({ apiVersion, kind: 'ExecCredential', status }));
  };
  rotate(first);
  return { rotate, user: { exec: { apiVersion, command: '/bin/cat', args: [file] } } };
}

function letTwoHoursPass() {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 7_200_000 });
  onTestFinished(() => void vi.useRealTimers());
}

async function connected(user, http1 = false) {
  const { kubeconfig, namespace } = await newStack('bare');
  const tls = { ca: authority.cert, requestCert: true, rejectUnauthorized: true };
  const proxy = await startProxy(kubeconfig, { http1, tls });
  const client = connect({ kubeconfig: kubeconfigLike(proxy.kubeconfig, { user }), namespace, env: {} });
  onTestFinished(() => client.close());
  const presented = () =>
    client.version().then(() => proxy.requests.findLast(({ url }) => url === '/version').commonName);
  return { proxy, client, presented };
}

describe.each([
  ['files, over HTTP/2', fromFiles, false],
  ['files, over HTTP/1.1', fromFiles, true],
  ['a plugin', fromPlugin, false],
])('a certificate from %s', (_, source, http1) => {
  test('rotates: a watch moves to the new one, a write under way ends well, and the old connections close', async () => {
    const { user, rotate } = source();
    const { proxy, client, presented } = await connected(user, http1);
    const event = client.watch(configMap('a')).next();
    const watches = () => proxy.requests.flatMap(({ url, commonName }) => (url.includes('watch=') ? commonName : []));
    await expect.poll(watches).toEqual(['first']);
    let letThrough;
    proxy.intercept = ({ write }) => write && new Promise((resolve) => (letThrough = resolve));
    const creation = client.create(configMap('a'));
    await expect.poll(() => letThrough).toBeDefined();

    rotate(second);
    proxy.intercept = ({ commonName }) => commonName === 'first' && 401;
    expect(await presented()).toBe('second');
    await expect.poll(watches).toEqual(['first', 'second']);
    letThrough();
    expect([(await creation).metadata.name, (await event).value.type]).toEqual(['a', 'ADDED']);
    await expect.poll(proxy.open).not.toContain('first');
    expect(proxy.open()).toContain('second');
  });

  test('is replaced in time with no 401', async () => {
    const { user, rotate } = source();
    const { proxy, presented } = await connected(user, http1);
    expect(await presented()).toBe('first');
    letTwoHoursPass();
    rotate(second);
    expect(await presented()).toBe('second');
    await expect.poll(proxy.open).toEqual(['second']);
  });
});

test('while only one file of the pair is new, the old pair stays in use', async () => {
  const { user, rotate } = fromFiles();
  const { proxy, presented } = await connected(user);
  await presented();
  rotate({ cert: second.cert, key: first.key });
  letTwoHoursPass();
  expect([await presented(), proxy.connections]).toEqual(['first', 1]);
});

test.each([fromFiles, fromPlugin])('a key of another certificate is refused by cause (%#)', async (source) => {
  const { user, rotate } = source();
  rotate({ cert: second.cert, key: first.key });
  const error = await failure(connected(user).then(({ presented }) => presented()));
  expect(error.message).toContain('a client key that does not belong to the client certificate');
});

test.each([
  ['empty', (file) => writeFileSync(file, '')],
  ['missing', rmSync],
])('while a token file is %s, its last token stays in use', async (_, damage) => {
  const tokenFile = fileWith('token', token);
  const options = { kubeconfig: kubeconfigLike(inject('bare'), { user: { tokenFile } }), env: {} };
  const client = connect(options);
  await client.version();
  damage(tokenFile);
  letTwoHoursPass();
  expect(await client.version()).toMatch(/^v1\./);
  expect((await failure(connect(options).version())).message).toContain('cannot read the token file');
});

test('a CA file is read again for each new connection', async () => {
  const proxy = await startProxy(inject('bare'));
  const file = fileWith('ca.crt', authority.cert);
  const cluster = { 'certificate-authority-data': undefined, 'certificate-authority': file };
  const client = connect({ kubeconfig: kubeconfigLike(proxy.kubeconfig, { cluster }), env: {} });
  expect((await failure(client.version())).hint).toContain('certificates');
  writeFileSync(file, sandboxIdentity(inject('bare')).cert);
  await client.version();
  rmSync(file);
  proxy.cut();
  expect(await client.version()).toMatch(/^v1\./);
});
