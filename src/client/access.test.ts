import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { connect as connectTcp, createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, inject, onTestFinished, test } from 'vitest';
import { failure, kubeconfigLike, newStack } from '../../test/support/cluster.js';
import { kubectl, run, start } from '../../test/support/commands.js';
import { fileWith, folderWith } from '../../test/support/files.js';
import { deployment } from '../../test/support/objects.js';
import { listen, sandboxIdentity } from '../../test/support/proxy.js';
import { startSandbox } from '../sandbox/private.js';
import { Client, connect } from './client.js';
import { inClusterAccess } from './in-cluster.js';

const kubeconfig = inject('bare');
const config = JSON.parse(readFileSync(kubeconfig, 'utf8'));
const { server } = config.clusters[0].cluster;
const { token } = config.users[0].user;
const { cert } = sandboxIdentity(kubeconfig);
const like = (changes, env = {}) => connect({ kubeconfig: kubeconfigLike(kubeconfig, changes), env });

async function whoAmI(client) {
  return (await client.create({ apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' })).status.userInfo;
}

describe('kubeconfig files', () => {
  test('merge: the first definition wins, and paths resolve beside their own file', async () => {
    const folder = folderWith({
      'one/config': `clusters:\n- name: c\n  cluster: {server: "${server}", certificate-authority: pki/ca.crt}\nusers: null\ncontexts: null\ncurrent-context: ""`,
      'one/pki/ca.crt': cert,
      'two/config': {
        'current-context': 'x',
        clusters: [{ name: 'c', cluster: { server: 'https://127.0.0.1:0', 'tls-server-name': 'wrong' } }],
        contexts: [{ name: 'x', context: { cluster: 'c', user: 'u', namespace: 'team' } }],
        users: [{ name: 'u', user: { tokenFile: 'token' } }],
      },
      'two/token': `${token}\n`,
    });
    const client = connect({
      env: {
        KUBECONFIG: ['one/config', 'absent', '', 'two/config'].map((name) => name && join(folder, name)).join(':'),
      },
    });
    expect(client).toMatchObject({ context: 'x', namespace: 'team', server });
    expect((await whoAmI(client)).username).toBe('sandbox-admin');
  });

  test('the default is in the home folder', () => {
    expect(connect({ env: { HOME: folderWith({ '.kube/config': config }) } }).server).toBe(server);
    expect(() => connect({ env: { HOME: folderWith() } })).toThrow('no cluster is configured');
  });

  test.each([
    ['clusters: [', 'cannot read the kubeconfig'],
    ['kind: Pod', 'some other kind of file'],
    [{ ...config, 'current-context': 'gone' }, 'has no context "gone"'],
    [{ ...config, clusters: [] }, 'which is not defined'],
    [{ ...config, users: 3 }, 'users that is not a list'],
    [
      { ...config, users: [{ name: config.users[0].name, user: { 'auth-provider': { name: 'gcp' } } }] },
      'auth-provider "gcp"',
    ],
    [
      { ...config, users: [{ name: config.users[0].name, user: { 'client-certificate': 'absent.crt' } }] },
      'client-certificate that cannot be read',
    ],
  ])('a broken one is refused by cause (%#)', (contents, message) => {
    expect(() => connect({ kubeconfig: fileWith('config', contents), env: {} })).toThrow(message);
  });
});

describe('credentials', () => {
  /** A plugin that hands out the given statuses in turn, and logs what it is told. */
  function plugin(...statuses) {
    const script = `const fs = require('fs'), log = __dirname + '/calls';
      fs.appendFileSync(log, process.env.KUBERNETES_EXEC_INFO + '\\n');
      const statuses = JSON.parse(process.env.STATUSES), calls = fs.readFileSync(log, 'utf8').split('\\n').length - 1;
      const { lifetime, ...status } = statuses[Math.min(calls, statuses.length) - 1];
      if (lifetime) status.expirationTimestamp = new Date(Date.now() + lifetime).toISOString();
      console.log(JSON.stringify({ apiVersion: 'client.authentication.k8s.io/v1', kind: 'ExecCredential', status }));`;
    const file = fileWith('plugin.cjs', script);
    const env = [{ name: 'STATUSES', value: JSON.stringify(statuses) }];
    return {
      user: {
        exec: {
          apiVersion: 'client.authentication.k8s.io/v1',
          command: process.execPath,
          args: [file],
          env,
          interactiveMode: 'Never',
          provideClusterInfo: true,
        },
      },
      calls: () =>
        readFileSync(join(file, '../calls'), 'utf8')
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line)),
    };
  }

  test('an exec plugin runs once for many requests, and again after a 401', async () => {
    const { user, calls } = plugin({ token: 'revoked' }, { token });
    const client = like({ user });
    await Promise.all(Array.from({ length: 20 }, () => client.version()));
    await client.version();
    expect(calls()).toHaveLength(2);
    expect(calls()[0].spec).toMatchObject({ interactive: false, cluster: { server } });
  });

  test('a token that expires during a wait is renewed, and the run continues', async () => {
    const stack = await newStack('bare');
    const { user, calls } = plugin({ token, lifetime: 3000 }, { token });
    const web = deployment('web');
    const running = stack.up([web], { client: like({ user }) });
    await expect.poll(() => calls().length).toBe(2);
    await expect.poll(() => stack.read(web)).toBeDefined();
    await stack.setStatus(web, {
      observedGeneration: 1,
      replicas: 1,
      updatedReplicas: 1,
      readyReplicas: 1,
      availableReplicas: 1,
    });
    expect((await running).changes).toHaveLength(1);
    expect(calls()).toHaveLength(2);
  });

  test('a plugin that is missing or fails is named, with its own words', async () => {
    const exec = { apiVersion: 'client.authentication.k8s.io/v1beta1', installHint: 'Ask your admin.' };
    expect(await failure(like({ user: { exec: { ...exec, command: 'no-such-plugin' } } }).version())).toMatchObject({
      code: 'credentials-failed',
      hint: 'Ask your admin.',
    });
    const command = fileWith('plugin.sh', '#!/bin/sh\necho session expired >&2; exit 3');
    expect(await failure(like({ user: { exec: { ...exec, command } } }).version())).toMatchObject({
      message: expect.stringContaining('exit 3'),
      details: ['session expired'],
    });
  });

  test('a token file is read again after a 401', async () => {
    const tokenFile = fileWith('token', 'old');
    const client = like({ user: { tokenFile } });
    expect((await failure(client.version())).status.code).toBe(401);
    writeFileSync(tokenFile, token);
    expect(await client.version()).toMatch(/^v1\./);
  });

  test('client certificates, from the kubeconfig and from a plugin', async () => {
    const folder = folderWith();
    const args = 'req -x509 -newkey rsa:2048 -nodes -keyout key -out crt -subj /CN=carol/O=system:masters';
    expect((await run('openssl', args.split(' '), { cwd: folder, env: { PATH: process.env.PATH } })).code).toBe(0);
    const [crt, key] = ['crt', 'key'].map((name) => join(folder, name));
    const sandbox = await startSandbox({
      kube: '1.34',
      controllers: false,
      apiServerArgs: [`--client-ca-file=${crt}`],
    });
    onTestFinished(() => sandbox.stop());
    const fromFiles = { 'client-certificate': crt, 'client-key-data': readFileSync(key, 'base64') };
    const fromPlugin = plugin({
      clientCertificateData: readFileSync(crt, 'utf8'),
      clientKeyData: readFileSync(key, 'utf8'),
    }).user;
    for (const user of [fromFiles, fromPlugin]) {
      expect(
        (await whoAmI(connect({ kubeconfig: kubeconfigLike(sandbox.kubeconfig, { user }), env: {} }))).username,
      ).toBe('carol');
    }
  });

  test('impersonation', async () => {
    const user = {
      token,
      as: 'dana',
      'as-uid': '7',
      'as-groups': ['a', 'b'],
      'as-user-extra': { 'acme.test/team': ['x', 'z'] },
    };
    expect(await whoAmI(like({ user }))).toEqual({
      username: 'dana',
      uid: '7',
      groups: ['a', 'b', 'system:authenticated'],
      extra: { 'acme.test/team': ['x', 'z'] },
    });
  });

  test.each([{}, { DISABLE_HTTP2: '1' }])('impersonation of names beyond ASCII, with %j', async (env) => {
    const user = { token, as: 'josé', 'as-groups': ['開発'], 'as-user-extra': { team: ['équipe'] } };
    expect(await whoAmI(like({ user }, env))).toEqual({
      username: 'josé',
      groups: ['開発', 'system:authenticated'],
      extra: { team: ['équipe'] },
    });
  });

  test("a pod's own account", async () => {
    const folder = folderWith({ token, 'ca.crt': cert, namespace: 'jobs' });
    const access = inClusterAccess(
      { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: new URL(server).port },
      folder,
    );
    const client = new Client(access);
    expect([client.namespace, (await whoAmI(client)).username]).toEqual(['jobs', 'sandbox-admin']);
    expect(inClusterAccess({}, folder)).toBeUndefined();
  });
});

describe('proxies', () => {
  // No such host exists: only a proxy, which goes to the sandbox whatever it is asked for, can reach it.
  const cluster = { server: 'https://cluster.invalid:6443', 'tls-server-name': 'kubernetes.default' };
  const tunnel = (socket) =>
    socket.pipe(connectTcp(Number(new URL(server).port), '127.0.0.1').on('error', () => {})).pipe(socket);

  async function httpProxy() {
    const asked = [];
    const proxy = createHttpServer().on('connect', (request, socket) => {
      asked.push([request.url, request.headers['proxy-authorization']]);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      tunnel(socket);
    });
    return { asked, address: `127.0.0.1:${await listen(proxy)}` };
  }

  test("the kubeconfig's proxy wins over HTTPS_PROXY, and the certificate is held to tls-server-name", async () => {
    const [own, ambient] = [await httpProxy(), await httpProxy()];
    const env = { HTTPS_PROXY: ambient.address };
    const proxied = { ...cluster, 'proxy-url': `http://me:p%40ss@${own.address}` };
    await like({ cluster: proxied }, env).version();
    expect([own.asked, ambient.asked]).toEqual([[['cluster.invalid:6443', `Basic ${btoa('me:p@ss')}`]], []]);

    const error = await failure(like({ cluster: { ...proxied, 'tls-server-name': 'other.invalid' } }, env).version());
    expect(error.message).toMatch(/cannot reach.*other\.invalid/);

    await like({ cluster }, env).version();
    expect(ambient.asked).toHaveLength(1);
  });

  test('SOCKS5', async () => {
    let asked = '';
    const socks = createServer(async (socket) => {
      await once(socket, 'data');
      socket.write(Buffer.from([5, 0]));
      const [request] = await once(socket, 'data');
      asked = `${request.subarray(5, -2)}:${request.readUInt16BE(request.length - 2)}`;
      socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
      tunnel(socket);
    });
    await like({ cluster: { ...cluster, 'proxy-url': `socks5://127.0.0.1:${await listen(socks)}` } }).version();
    expect(asked).toBe('cluster.invalid:6443');
  });

  test.each([
    ['is not defined', []],
    ['has a token', [{ name: config.users[0].name, user: { token: 'wrong' } }]],
    ['needs an unknown auth-provider', [{ name: config.users[0].name, user: { 'auth-provider': { name: 'gcp' } } }]],
  ])('through kubectl proxy, over plain HTTP, a user that %s is not used', async (_, users) => {
    const { child, output } = start(inject('kubectl'), ['--kubeconfig', kubeconfig, 'proxy', '--port=0']);
    onTestFinished(() => void child.kill());
    await expect.poll(() => output.stdout).toMatch(/:\d+\n/);
    const clusters = [
      { name: config.clusters[0].name, cluster: { server: `http://${output.stdout.trim().split(' ').at(-1)}` } },
    ];
    const plain = fileWith('config', { ...config, clusters, users });
    expect(await kubectl(plain, ['auth', 'whoami'])).toContain('sandbox-admin');
    expect((await whoAmI(connect({ kubeconfig: plain, env: {} }))).username).toBe('sandbox-admin');
  });

  test('a server whose certificate is not trusted is refused', async () => {
    const error = await failure(like({ cluster: { 'certificate-authority-data': undefined } }).version());
    expect(error).toMatchObject({ code: 'unreachable', hint: expect.stringContaining('certificates') });
  });
});
