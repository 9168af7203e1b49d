import { describe, expect, test, vi } from 'vitest';
import { failure, newStack, unique, until } from '../../../test/support/cluster.js';
import {
  configMap,
  definition,
  deployment,
  job,
  podTemplate,
  secret,
  widget,
  workload,
} from '../../../test/support/objects.js';
import { task } from '../../program/authoring/options.js';

// These tests spend their time waiting for the kubelet's back-off.
vi.setConfig({ maxConcurrency: 30 });

const acting = (act, times?) => ({
  annotations: {
    'kubelathe/simulate': act,
    'kubelathe/simulate-log': 'starting\npanic: no database',
    ...(times && { 'kubelathe/simulate-times': String(times) }),
  },
});
const quota = { apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name: 'none' }, spec: { hard: { pods: '0' } } };
const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'p' }, spec: podTemplate('p').spec };
const textOf = ({ message, details = [] }) => [message, ...details].join('\n');
const waits = (stack) =>
  stack.events
    .filter(({ phase }) => phase === 'waiting')
    .map(textOf)
    .join('\n');
const said = (stack, text) => until(() => waits(stack).includes(text));
const podIsReady = { phase: 'Running', containerStatuses: null, conditions: [{ type: 'Ready', status: 'True' }] };
const podWaits = (reason, message) => ({
  containerStatuses: [
    {
      name: 'main',
      image: 'app:1',
      imageID: '',
      ready: false,
      restartCount: 0,
      state: { waiting: { reason, message } },
    },
  ],
});

/** A stack with one pod, on a cluster where the test plays the kubelet. */
async function stackWithPod() {
  const stack = await newStack('bare');
  await stack.client.create({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default' } });
  await stack.up([pod], { wait: false });
  const { uid, namespace } = (await stack.read(pod)).metadata;
  const event = (fields) =>
    stack.client.create({
      apiVersion: 'v1',
      kind: 'Event',
      metadata: { name: unique('e') },
      involvedObject: { uid, namespace },
      type: 'Warning',
      ...fields,
    });
  return { ...stack, event };
}

describe.concurrent('a run', () => {
  test.each([
    [
      'an image',
      [deployment('web', acting('image-pull-error'))],
      /failed: pod web-\S+, container main: (?:ErrImagePull|ImagePullBackOff)[^]*\nevent Failed: /,
    ],
    [
      'a crash',
      [deployment('web', acting('crash-loop'))],
      /failed: pod web-\S+, container main: CrashLoopBackOff.*restarts: 3[^]*\nevent BackOff[^]*\n {2}panic: no database$/,
    ],
    [
      'two workloads that wait for each other',
      [deployment('web', acting('crash-loop')), deployment('db', acting('config-error'))],
      /failed: pod \S+, container main: (?:CrashLoopBackOff|CreateContainerConfigError)/,
    ],
    [
      'a missing ConfigMap',
      [deployment('web', acting('config-error'))],
      /failed: .*container main: CreateContainerConfigError/,
    ],
    [
      'a missing ServiceAccount',
      [deployment('web', { pod: { serviceAccountName: 'absent' } })],
      /failed: FailedCreate: .*serviceaccount "absent" not found/,
    ],
    [
      'a Job',
      [job('once', { backoffLimit: 0, ...acting('failure') })],
      /failed: BackoffLimitExceeded[^]*\npod once-\S+, container main: it exited with code 1[^]*panic: no database$/,
    ],
  ])('fails before its timeout, and says why: %s', async (_, objects, expected) => {
    const stack = await newStack();
    expect(textOf(await failure(stack.up(objects, { timeout: 100_000 })))).toMatch(expected);
  });

  test.each([
    ['one failed pull', [deployment('web', acting('registry-down'))], /failed: pod web-\S+ .*i\/o timeout/],
    [
      'a crash in a StatefulSet',
      [workload('StatefulSet', 'db', acting('crash-loop'))],
      /failed: pod db-0, container main: CrashLoopBackOff/,
    ],
    ['no node', [workload('Deployment', 'web', acting('unschedulable'))], /failed: pod web-\S+ Unschedulable/],
    ['a quota', [quota, deployment('web')], /failed: FailedCreate: .*quota/],
    ['a quota, in a StatefulSet', [quota, workload('StatefulSet', 'db')], /failed: FailedCreate: .*quota/],
  ])('with failFast gives up at %s', async (_, objects, expected) => {
    const stack = await newStack();
    expect(textOf(await failure(stack.up(objects, { failFast: true })))).toMatch(expected);
  });

  test.each([
    ['one denied pull', [deployment('web', acting('image-pull-error', 1))], /ImagePull.*not found/],
    ['a registry that is down for two pulls', [deployment('web', acting('registry-down', 2))], /i\/o timeout/],
    ['a node on its way', [deployment('web', acting('unschedulable', 3))], /Unschedulable/],
    [
      'three crashes',
      [deployment('web', acting('crash-loop', 3))],
      /CrashLoopBackOff.*\n.*\n.*\n {2}panic: no database/,
    ],
    [
      'a missing object, while another member is on its way',
      [deployment('web', acting('config-error', 3)), deployment('maker', acting('never-ready', 2))],
      /CreateContainerConfigError/,
    ],
  ])('tells of %s, and succeeds', async (_, objects, expected) => {
    const stack = await newStack();
    await stack.up(objects, { timeout: 100_000 });
    expect(waits(stack)).toMatch(expected);
  });

  test('waits until its timeout for a crash loop while the database is on its way', async () => {
    const stack = await stackWithPod();
    const [status] = podWaits('CrashLoopBackOff').containerStatuses;
    await stack.setStatus(pod, { containerStatuses: [{ ...status, restartCount: 9 }] });
    await stack.up([pod, deployment('db')], { wait: false });
    const error = await failure(stack.up([pod, deployment('db')], { timeout: 4000 }));
    expect(textOf(error)).toContain('is not ready after 4s');
    expect(waits(stack)).toContain('CrashLoopBackOff');
    await stack.setStatus(deployment('db'), {
      observedGeneration: 1,
      replicas: 1,
      updatedReplicas: 1,
      readyReplicas: 1,
      availableReplicas: 1,
    });
    expect((await failure(stack.up([pod, deployment('db')]))).message).toContain('failed: pod p');
  });

  test('fails for a missing volume source', async () => {
    const stack = await stackWithPod();
    const message = 'MountVolume.SetUp failed for volume "v" : configmap "absent" not found';
    await stack.event({ reason: 'FailedMount', message });
    expect((await failure(stack.up([pod]))).message).toContain(`failed: pod p: FailedMount: ${message}`);
  });

  test.each([
    ['a CSI driver', [], 'driver name a.test not found in the list of registered CSI drivers'],
    ["the kubelet's next mount of a Secret that has come", [secret('s', {})], 'secret "s" not found'],
  ])('waits until its timeout for %s', async (_, others, message) => {
    const stack = await stackWithPod();
    await stack.event({ reason: 'FailedMount', message });
    expect((await failure(stack.up([pod, ...others], { timeout: 25_000 }))).message).toContain(
      `is not ready after 25s: pod p: FailedMount: ${message}`,
    );
  });

  test('waits for a pull that is under way, though the status still shows the last denial', async () => {
    const stack = await stackWithPod();
    await stack.event({ reason: 'Failed', message: 'Failed to pull image "app:1": not found', count: 2 });
    await stack.event({ type: 'Normal', reason: 'Pulling', message: 'Pulling image "app:1"', count: 3 });
    await stack.setStatus(pod, podWaits('ImagePullBackOff', 'Back-off pulling image "app:1"'));
    const running = stack.up([pod]);
    await Promise.race([running, said(stack, 'not found')]);
    await stack.setStatus(pod, podIsReady);
    expect((await running).changes).toEqual([]);
  });

  test('does not fail for the old pods that it mends; and an unchanged one fails again', async () => {
    const stack = await newStack();
    const broken = [configMap('c'), deployment('web', acting('crash-loop'))];
    await failure(stack.up(broken, { failFast: true }));
    expect((await failure(stack.up(broken))).message).toMatch(/failed: .*CrashLoopBackOff/);
    await stack.up([configMap('c'), deployment('web', { minReadySeconds: 3 })], { failFast: true });
    expect(await stack.history()).toEqual(['1 failed', '2 failed', '3 succeeded']);
  });

  test('is not failed by the deadline that an earlier rollout passed', async () => {
    const stack = await newStack('bare');
    const web = (image) => deployment('web', { container: { image } });
    const conditions = [{ type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded' }];
    const counts = { replicas: 2, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 };
    await stack.up([web('good')], { wait: false });
    await stack.up([web('bad')], { wait: false });
    await stack.setStatus(web(), { observedGeneration: 2, ...counts, conditions });
    const running = stack.rollback({ failFast: true });
    await said(stack, 'has not seen this version');
    await stack.setStatus(web(), { observedGeneration: 3 });
    await Promise.race([running, said(stack, 'ProgressDeadlineExceeded (reported before this run)')]);
    await stack.setStatus(web(), { replicas: 1, conditions: null });
    await running;
    expect((await stack.history()).at(-1)).toBe('3 succeeded');
  });

  test('is not failed by the status of the custom resource that it mends', async () => {
    const stack = await newStack('bare');
    const group = `${unique('g')}.test`;
    const objects = (size) => [definition(group), widget(group, 'w', { size })];
    await stack.up(objects(1), { wait: false });
    await stack.setStatus(widget(group, 'w'), {
      conditions: [{ type: 'Stalled', status: 'True', reason: 'TooSmall' }],
    });
    const running = stack.up(objects(2));
    await Promise.race([running, said(stack, 'TooSmall (reported before this run)')]);
    await stack.setStatus(widget(group, 'w'), { conditions: [{ type: 'Ready', status: 'True' }] });
    await running;
    expect(await stack.history()).toEqual(['1 succeeded', '2 succeeded']);
  });

  test('replaces a task whose pod no node takes', async () => {
    const stack = await newStack();
    await stack.up([task(job('migrate', acting('unschedulable')))], { wait: false });
    expect((await stack.up([task(job('migrate'))])).changes).toMatchObject([{ action: 'replace' }]);
  });
});
