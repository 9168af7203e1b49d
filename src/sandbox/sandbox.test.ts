import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, inject, onTestFinished, test } from 'vitest';
import { failure, kubeconfigLike, newStack, unique } from '../../test/support/cluster.js';
import { kubelathe, start } from '../../test/support/commands.js';
import { folderWith, ROOT } from '../../test/support/files.js';
import { claim, configMap, job, service, workload } from '../../test/support/objects.js';
import { connect } from '../client/client.js';
import { PersistentVolume, PersistentVolumeClaim, Pod } from '../generated/api/core/v1.js';
import { FILES } from './files.js';

const PATH = [...inject('programFolders'), '/bin'].join(':');

function processes() {
  const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,stat='], { encoding: 'utf8' }).trim().split('\n');
  return rows.map((row) => row.trim().split(/\s+/)).filter(([, , state]) => !state.startsWith('Z'));
}

/** The supervisor of a sandbox, and its children. */
function processesOf(kubeconfig) {
  const supervisor = readFileSync(join(dirname(kubeconfig), FILES.running), 'utf8');
  return [
    supervisor,
    ...processes()
      .filter(([, parent]) => parent === supervisor)
      .map(([pid]) => pid),
  ];
}

const survivors = (pids) => processes().filter(([pid]) => pids.includes(pid));

describe('lifetime', () => {
  test('commands started together share one sandbox, and down leaves no process', async () => {
    const options = {
      env: { PATH, KUBELATHE_CACHE: join(folderWith(), "a long name, with spaces and an ' in it".repeat(3)) },
    };
    onTestFinished(() => kubelathe(['sandbox', 'down'], options));
    expect((await kubelathe(['sandbox', 'env'], options)).stderr).toContain('not running');
    const [first, second] = await Promise.all([1, 2].map(() => kubelathe(['sandbox', 'up', '-o', 'json'], options)));
    const { kubeconfig } = JSON.parse(first.stdout);
    expect(second.stdout).toBe(first.stdout);
    const { stdout } = await kubelathe(['sandbox', 'env'], options);
    expect(execFileSync('/bin/sh', ['-c', `${stdout}printf %s "$KUBECONFIG"`], { encoding: 'utf8' })).toBe(kubeconfig);
    expect(await kubelathe(['sandbox', 'up', '--kube', '1.24'], options)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('not 1.24'),
    });

    const pids = processesOf(kubeconfig);
    expect(pids).toHaveLength(5);
    expect((await kubelathe(['sandbox', 'down'], options)).code).toBe(0);
    expect([survivors(pids), existsSync(dirname(kubeconfig))]).toEqual([[], false]);
  });

  test.each(['the test process', 'the supervisor'])('nothing is left when %s is killed', async (victim) => {
    const script = `import { startSandbox } from 'kubelathe/testing';
      console.log((await startSandbox({ controllers: false })).kubeconfig);
      setInterval(() => {}, 1000);`;
    const { child, output } = start(process.execPath, ['--input-type=module', '-e', script], {
      cwd: ROOT,
      env: { PATH },
    });
    onTestFinished(() => child.kill());
    await expect.poll(() => output.stdout, { timeout: 90_000 }).toContain('kubeconfig');
    const pids = processesOf(output.stdout.trim());
    process.kill(victim === 'the supervisor' ? Number(pids[0]) : child.pid, 'SIGKILL');
    await expect.poll(() => [survivors(pids), existsSync(dirname(output.stdout))]).toEqual([[], false]);
  });

  test('a program that will not start is reported with its last words', async () => {
    const assets = folderWith({
      etcd: '#!/bin/sh\n[ "$1" = --version ] && echo 3.5.0 && exit\necho out of disk; exit 1',
    });
    const cache = folderWith();
    const result = await kubelathe(['sandbox', 'up'], {
      env: { PATH, KUBEBUILDER_ASSETS: assets, KUBELATHE_CACHE: cache },
    });
    expect(result).toMatchObject({ code: 2, stderr: expect.stringMatching(/etcd stopped\s+out of disk/) });
    expect(readdirSync(cache)).toEqual([]);
  });
});

describe('isolation', () => {
  const kubeconfig = inject('full');

  test('its files are private, and nobody gets in without the token', async () => {
    for (const path of [dirname(kubeconfig), kubeconfig]) expect(statSync(path).mode & 0o077).toBe(0);
    const anonymous = connect({ kubeconfig: kubeconfigLike(kubeconfig, { user: {} }), env: {} });
    expect((await failure(anonymous.version())).status.code).toBe(401);
  });

  test.runIf(process.platform === 'linux')("its only open port is the API server's, on loopback", () => {
    const sockets = processesOf(kubeconfig).flatMap((pid) =>
      readdirSync(`/proc/${pid}/fd`).flatMap((fd) => {
        try {
          return readlinkSync(`/proc/${pid}/fd/${fd}`);
        } catch {
          return [];
        }
      }),
    );
    const rows = ['tcp', 'tcp6']
      .map((table) => `/proc/net/${table}`)
      .filter(existsSync)
      .flatMap((table) => readFileSync(table, 'utf8').split('\n'))
      .map((row) => row.trim().split(/\s+/));
    const listening = rows
      .filter((row) => row[3] === '0A' && sockets.includes(`socket:[${row[9]}]`))
      .map((row) => row[1]);
    const port = Number(new URL(connect({ kubeconfig, env: {} }).server).port);
    expect(listening).toEqual([`0100007F:${port.toString(16).toUpperCase().padStart(4, '0')}`]);
  });

  test.each([
    ['a Service', (namespace) => ({ service: { namespace, name: 'hook' } }), 'no container runs in the sandbox'],
    ['a URL', () => ({ url: 'https://hook.invalid/' }), 'proxyconnect tcp: dial tcp 127.0.0.1:0'],
  ])('a webhook at %s is stopped on this machine', async (_, target, message) => {
    const { client, namespace } = await newStack();
    await client.apply(service('hook', { ports: [{ port: 443 }] }));
    const hook = await client.apply({
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind: 'ValidatingWebhookConfiguration',
      metadata: { name: namespace },
      webhooks: [
        {
          name: 'hook.kubelathe.test',
          clientConfig: target(namespace),
          objectSelector: { matchLabels: { hooked: namespace } },
          rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], operations: ['CREATE'] }],
          sideEffects: 'None',
          admissionReviewVersions: ['v1'],
        },
      ],
    });
    onTestFinished(() => client.delete(hook, hook.metadata));
    const attempt = () =>
      client.create(configMap('a', {}, { labels: { hooked: namespace } }), { dryRun: true }).then(
        () => '',
        (error) => error.message,
      );
    await expect.poll(attempt).toContain(message);
  });
});

test('the node runs every kind of workload, binds claims, gives addresses, and cleans up', async () => {
  const stack = await newStack();
  const late = {
    apiVersion: 'storage.k8s.io/v1',
    kind: 'StorageClass',
    metadata: { name: unique('late') },
    provisioner: 'any.test',
    volumeBindingMode: 'WaitForFirstConsumer',
  };
  const { metadata, spec } = claim('data', { storageClassName: late.metadata.name });
  const balancer = service('lb', { type: 'LoadBalancer' });
  await stack.up([
    late,
    claim('plain'),
    balancer,
    job('once'),
    workload('DaemonSet', 'agent'),
    workload('StatefulSet', 'db', { replicas: 2, volumeClaimTemplates: [{ metadata, spec }] }),
  ]);

  const phases = async (kind) => (await stack.client.list(kind)).map(({ status }) => status.phase);
  expect(await phases(Pod)).toEqual(['Running', 'Running', 'Running', 'Succeeded']);
  expect(await phases(PersistentVolumeClaim)).toEqual(['Bound', 'Bound', 'Bound']);
  expect((await stack.read(balancer)).status.loadBalancer.ingress[0].ip).toMatch(/^192\.0\.2\./);

  const volume = (await stack.read(claim('plain'))).spec.volumeName;
  await stack.down({ allowDataLoss: true });
  expect(await phases(Pod)).toEqual([]);
  await expect.poll(() => stack.client.find(PersistentVolume, { name: volume })).toBeUndefined();
});
