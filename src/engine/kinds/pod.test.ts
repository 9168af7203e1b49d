import { expect, test } from 'vitest';
import { problemsOf } from './pod.js';

function pod(status, image = 'registry.test/app:1') {
  const metadata = { name: 'p', uid: 'u', creationTimestamp: '2026-01-01T00:00:00Z' };
  return {
    metadata,
    spec: { restartPolicy: 'Always', containers: [{ name: 'c', image }] },
    status: { phase: 'Pending', ...status },
  };
}

const container = (status, image?) => pod({ containerStatuses: [{ name: 'c', restartCount: 0, ...status }] }, image);
const waiting = (reason, message, image?) => container({ state: { waiting: { reason, message } } }, image);

test.each([
  ['denied-pull', 'rpc error: code = NotFound desc = failed to resolve reference "a/b:1": a/b:1: not found'],
  ['denied-pull', 'pull access denied, repository does not exist or may require authorization'],
  ['denied-pull', 'failed to authorize: failed to fetch anonymous token: unexpected status: 401 Unauthorized'],
  ['denied-pull', 'unexpected status from HEAD request to https://r.test/v2/a/manifests/1: 403 Forbidden'],
  ['denied-pull', 'reading manifest 1 in r.test/timeout: manifest unknown'],
  ['denied-pull', 'no match for platform in manifest'],
  ['denied-pull', 'Back-off pulling image "a:1": ErrImagePull: no basic auth credentials'],
  ['transient', 'pull QPS exceeded'],
  ['transient', '429 Too Many Requests - Server message: toomanyrequests: You have reached your pull rate limit'],
  ['transient', 'failed to authorize: failed to fetch oauth token: unexpected status: 503 Service Unavailable'],
  ['transient', 'failed to do request: Head "https://r.test/v2/not-found": dial tcp: lookup r.test: no such host'],
  ['transient', 'failed to pull r.test/access-denied:1: unexpected EOF'],
  ['transient', 'failed to extract layer: content digest sha256:0: not found'],
  ['pull-back-off', 'Back-off pulling image "a:1"'],
])('a pull is %s: %s', (cause, message) => {
  expect(problemsOf(waiting('ErrImagePull', message), [])).toMatchObject([{ cause }]);
});

test("a bare back-off takes its cause and its count from the events of that container's image", () => {
  const events = [
    { reason: 'Failed', message: 'Failed to pull image "a:1": not found', count: 2 },
    { reason: 'Failed', message: 'Failed to pull image "b:1": i/o timeout', count: 7 },
    { reason: 'Failed', message: 'Error: ErrImagePull', count: 9 },
  ];
  expect(problemsOf(waiting('ImagePullBackOff', 'Back-off pulling image "a:1"', 'a:1'), events)).toMatchObject([
    { cause: 'denied-pull', failures: 2, message: expect.stringContaining('not found') },
  ]);
});

test.each([
  [
    'missing-object',
    'MountVolume.SetUp failed for volume "v" : secret "tls" not found',
    { kind: 'Secret', name: 'tls' },
  ],
  ['missing-mounted-key', 'MountVolume.SetUp failed for volume "v" : references non-existent secret key: k', undefined],
  ['transient', 'driver name ebs.csi.aws.com not found in the list of registered CSI drivers', undefined],
  ['transient', 'failed to get secretproviderclass a/b, error: SecretProviderClass "b" not found', undefined],
  ['transient', 'Unable to attach or mount volumes: timed out waiting for the condition', undefined],
])('a mount is %s: %s', (cause, message, missing) => {
  const events = [{ reason: 'FailedMount', message }];
  expect(problemsOf(pod({}), events)).toMatchObject([{ cause, missing }]);
  expect(problemsOf(pod({ podIP: '198.18.0.1' }), events)).toEqual([]);
});

const unschedulable = (message) =>
  pod({ conditions: [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message }] });
const exited = { terminated: { exitCode: 1 } };

test.each([
  ['no node', unschedulable('Insufficient cpu'), [{ cause: 'transient', isRoutine: false }]],
  ['no volume', unschedulable('pod has unbound immediate PersistentVolumeClaims'), [{ isRoutine: true }]],
  ['an eviction', pod({ phase: 'Failed', reason: 'Evicted' }), [{ cause: 'transient', isRoutine: true }]],
  ['a bad name', waiting('InvalidImageName', ''), [{ cause: 'invalid-image' }]],
  ['a slow runtime', waiting('CreateContainerError', 'context deadline exceeded'), [{ cause: 'transient' }]],
  ['a cold cache', waiting('CreateContainerConfigError', 'failed to sync secret cache'), [{ cause: 'transient' }]],
  [
    'a missing ConfigMap',
    waiting('CreateContainerConfigError', 'configmap "c" not found'),
    [{ cause: 'missing-object', missing: { kind: 'ConfigMap', name: 'c' } }],
  ],
  ['an exit', container({ state: exited, restartCount: 3 }), [{ cause: 'crash', failures: 3, isRunning: false }]],
  ['a restart', container({ state: { running: {} }, lastState: exited }), [{ cause: 'crash', isRunning: true }]],
  ['a recovery', container({ state: { running: {} }, lastState: exited, ready: true }), []],
  ['a start', waiting('ContainerCreating', undefined), []],
])('%s', (_, object, expected) => {
  expect(problemsOf(object, [])).toMatchObject(expected);
});
