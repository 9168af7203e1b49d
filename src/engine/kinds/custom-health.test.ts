import { describe, expect, test } from 'vitest';

import { customHealth, hasAnswer } from './custom-health.js';

const unanswered = { type: 'Accepted', status: 'Unknown', reason: 'Pending' };

test.each([
  [undefined, false],
  [null, false],
  [{}, false],
  [{ observedGeneration: -1 }, false],
  [{ observedGeneration: 0, conditions: [], phase: '', atProvider: {} }, false],
  [{ conditions: [{ ...unanswered, lastTransitionTime: '1970-01-01T00:00:00Z' }] }, false],
  [{ conditions: [{ ...unanswered, lastTransitionTime: '2025-03-01T10:00:00Z' }] }, true],
  [{ observedGeneration: 1 }, true],
  [{ observedGeneration: '7c9d5f' }, true],
  [{ observedGeneration: -1, phase: 'Pending' }, true],
  [{ ready: false }, true],
  [{ replicas: 0 }, true],
  [{ atProvider: { id: 'a' } }, true],
])('the status %j is the answer of a controller: %s', (status, expected) => {
  expect(hasAnswer({ status })).toBe(expected);
});

/** Conditions from text: `Type=Status`, with an optional `/Reason` and `@generation`. */
const when = (...texts) => ({
  conditions: texts.map((text) => {
    const [, type, status, reason, generation] = /^(.+)=(\w+)(?:\/(\w+))?(?:@(\d+))?$/.exec(text);
    return { type, status, reason, observedGeneration: generation && Number(generation) };
  }),
});

function judge(status, { metadata, ...rest } = {}) {
  const object = {
    apiVersion: 'example.com/v1',
    kind: 'Widget',
    metadata: { generation: 2, ...metadata },
    status,
    ...rest,
  };
  const { state, message } = customHealth(object);
  return message ? `${state}: ${message}` : state;
}

const UNSEEN = 'progressing: its controller has not seen this version yet';
const PAUSED = 'ready: paused';
const ENDED = '2025-03-01T10:00:00Z';

describe('conditions', () => {
  test.each([
    [['Ready=False/Building'], 'Ready is False: Building'],
    [['Ready=Unknown'], 'Ready is Unknown'],
    [['Ready=Perhaps'], 'Ready is Perhaps'],
    [['ready=false'], 'Ready is False'],
    [['Available=False/NoPodReady'], 'Available is False: NoPodReady'],
    [['Available=Degraded', 'Reconciled=True'], 'Available is Degraded'],
    [['Accepted=True', 'Programmed=False/Invalid'], 'Programmed is False: Invalid'],
    [['Ready=True', 'Synced=False/ReconcileError'], 'Synced is False: ReconcileError'],
    [['Healthy=True', 'Installed=False/Unpacking'], 'Installed is False: Unpacking'],
    [['DatabaseReady=False'], 'DatabaseReady is False'],
    [['example.com/app-ready=False'], 'example.com/app-ready is False'],
    [['Published=False/UploadError'], 'Published is False: UploadError'],
    [['NotReady=True/InvalidResource'], 'NotReady is True: InvalidResource'],
    [['Ready=True', 'Degraded=True'], 'Degraded is True'],
    [['ErrorOccurred=True'], 'ErrorOccurred is True'],
    [['InvalidSpec=True'], 'InvalidSpec is True'],
    [['SecretNotFound=True'], 'SecretNotFound is True'],
    [['ACK.Terminal=True'], 'ACK.Terminal is True'],
    [['PartiallyReady=True'], 'PartiallyReady is True'],
    [['Complete=True/JobFailed'], 'Complete is True: JobFailed'],
    [['Ready=True', 'Reconciling=True'], 'Reconciling is True'],
    [['Available=True', 'RollingOut=True'], 'RollingOut is True'],
    [['Available=True', 'Progressing=True/ReplicaSetUpdated'], 'Progressing is True: ReplicaSetUpdated'],
    [['Available=True', 'Progressing=False/DeadlineExceeded'], 'Progressing is False: DeadlineExceeded'],
    [['Ready=False/Creating', 'Synced=False/ApplyFailed'], 'Synced is False: ApplyFailed'],
    [['Ready=False', 'BackupSuspended=True'], 'Ready is False'],
    [['Ready=True', 'Ready=False'], 'Ready is False'],
  ])('%j waits: %s', (conditions, message) => {
    expect(judge(when(...conditions))).toBe(`progressing: ${message}`);
  });

  test.each([
    [['Ready=True', 'Active=False', 'Degraded=False', 'Reconciling=False', 'Stalled=False']],
    [['Ready=True', 'MetricsReady=False', 'Archiving=False/ArchivingFailed']],
    [['Ready=True', 'LastBackupFailed=True', 'RestartPending=True', 'PartiallyReady=True']],
    [['Available=True', 'Progressing=True/NewReplicaSetAvailable']],
    [['Available=True', 'Progressing=False/AsExpected']],
    [['Frobnicated=False', 'Quiescent=True', 'Wobbling=Unknown']],
    [['ErrorPagesReady=True', 'ProvisioningSucceeded=True', 'NoErrors=True', 'NoWarnings=False']],
    [['ScalingActive=True', 'DeletionBlocked=True', 'UpgradeAvailable=False']],
    [['Throttled=False/QuotaNotExceeded']],
    [['TLSConfigured=False/TLSDisabled']],
    [['Running=False/Successful']],
    [['IngestHealthy=Unknown', 'IngestPaused=True']],
    [['Ready=False', 'Ready=True']],
    [['Ready=Succeeded']],
  ])('%j is ready', (conditions) => {
    expect(judge(when(...conditions))).toBe('ready');
  });

  test.each([
    [[{ type: 'Ready', status: false, message: 'no disk' }], 'progressing: Ready is False: no disk'],
    [[{ type: 'ComparisonError', message: 'no such path' }], 'progressing: ComparisonError is True: no such path'],
    [[{ type: 'CacheReady', status: 'False', severity: 'Info' }], 'ready'],
    [
      [
        { type: 'Ready', status: 'True', lastTransitionTime: '2025-03-02T00:00:00Z' },
        { type: 'Ready', status: 'False', lastTransitionTime: '2025-03-01T00:00:00Z' },
      ],
      'ready',
    ],
  ])('%j is %s', (conditions, expected) => {
    expect(judge({ conditions })).toBe(expected);
  });
});

describe('phases, flags, errors and parts', () => {
  test.each([
    [{ phase: 'Degraded', message: 'aborted' }, 'phase is Degraded: aborted'],
    [{ phase: 'Failed', observedGeneration: 2 }, 'phase is Failed'],
    [{ state: 'CREATE_IN_PROGRESS' }, 'state is CREATE_IN_PROGRESS'],
    [{ status: 'Setting up the primary' }, 'status is Setting up the primary'],
    [{ currentState: 'not-ready' }, 'currentState is not-ready'],
    [{ phase: 'New' }, 'phase is New'],
    [{ phase: 'Ready', health: 'red' }, 'health is red'],
    [{ health: { status: 'Degraded', message: 'one pod' } }, 'health.status is Degraded: one pod'],
    [{ ...when('Available=True'), widgetStatus: 'Upgrading' }, 'widgetStatus is Upgrading'],
    [{ updateStatus: 'failed' }, 'updateStatus is failed'],
    [{ lastOperation: { state: 'Processing' } }, 'lastOperation: state is Processing'],
    [{ compliant: 'NonCompliant' }, 'compliant is NonCompliant'],
    [{ readyToUse: false }, 'readyToUse is false'],
    [{ ready: false, error: { message: 'no driver' } }, 'error: no driver'],
    [{ errors: ['no port', 'no host'] }, 'errors: no port'],
    [{ ready: '1/3' }, 'ready is 1/3'],
    [{ scale: { statusReplicas: '0/2' } }, 'scale: statusReplicas is 0/2'],
    [{ ingress: [when('Admitted=False')] }, 'ingress[0]: Admitted is False'],
    [{ racks: { a: { members: 3, readyMembers: 1 } } }, 'racks.a: 1 of 3 replicas ready'],
    [
      {
        nodes: [
          { name: 'a', state: 'Up' },
          { name: 'b', state: 'Crashed' },
        ],
      },
      'nodes[b]: state is Crashed',
    ],
  ])('%j waits: %s', (status, message) => {
    expect(judge(status)).toBe(`progressing: ${message}`);
  });

  test.each([
    [undefined],
    [{}],
    [{ phase: 'Running' }],
    [{ phase: 'Blooming', state: 7, health: 'yellow' }],
    [{ phase: 'Cluster in healthy state' }],
    [{ state: 'FailOverCompleted' }],
    [{ lastPhase: 'Failed', desiredState: 'Stopped', history: [{ phase: 'Failed' }] }],
    [{ phase: 'Running', backupStatus: 'Failed', error: 'an old one', nodes: [{ state: 'Offline' }] }],
    [{ ...when('Ready=True'), ready: false, atProvider: { state: 'pending' } }],
    [{ jobStatus: { state: 'SUSPENDED' }, managerStatus: 'MISSING' }],
    [{ members: [{ health: 'Healthy', detail: { replicas: 2, readyReplicas: 1 } }] }],
    [{ error: '', errors: [], ready: '3/3', cidr: '10/16' }],
    ['Failed'],
    [{ conditions: [null, 'Ready', { type: 3 }, {}], parents: [null], phase: ['Failed'], replicas: 'many' }],
    [{ conditions: 'none', listeners: {} }],
  ])('%j is ready', (status) => {
    expect(judge(status)).toBe('ready');
  });

  test.each([
    ['Workflow', 'progressing: phase is Running'],
    ['AnalysisRun', 'progressing: phase is Running'],
    ['ScheduledBackup', 'ready'],
    ['FlinkSessionJob', 'ready'],
  ])('a running %s is %s', (kind, expected) => {
    expect(judge({ phase: 'Running' }, { kind })).toBe(expected);
  });
});

test.each([
  [{ replicas: 3 }, { readyReplicas: 1 }, 'progressing: 1 of 3 replicas ready'],
  [{ replicas: 3 }, { readyReplicas: 3, updatedReplicas: 2 }, 'progressing: 2 of 3 replicas updated'],
  [{ replicas: 3 }, { unavailableReplicas: 3 }, 'progressing: 0 of 3 replicas ready'],
  [{}, { desiredNumberScheduled: 4, numberReady: 2 }, 'progressing: 2 of 4 replicas ready'],
  [{}, { expectedNodes: 1 }, 'progressing: 0 of 1 replicas ready'],
  [{ replicas: 3 }, { replicas: 3 }, 'ready'],
  [{ replicas: 0 }, { readyReplicas: 0 }, 'ready'],
  [{ replicas: 3 }, { readyReplicas: 1, allocatedReplicas: 2 }, 'ready'],
  [{ replicas: 3, updateStrategy: { partition: 2 } }, { readyReplicas: 3, updatedReplicas: 1 }, 'ready'],
  [{ replicas: 3, updateStrategy: { type: 'OnDelete' } }, { readyReplicas: 3, updatedReplicas: 0 }, 'ready'],
])('replicas: the spec %j with the status %j is %s', (spec, status, expected) => {
  expect(judge(status, { spec })).toBe(expected);
});

test.each([
  [{ observedGeneration: 1, phase: 'Ready' }, UNSEEN],
  [{ observedGeneration: '1', phase: 'Ready' }, UNSEEN],
  [{ observedGeneration: '2' }, 'ready'],
  [{ observedGeneration: '1e0' }, 'ready'],
  [when('Available=True@1'), UNSEEN],
  [when('Ready=True@1', 'Synced=True@2'), UNSEEN],
  [when('Initialized=True@1', 'Available=True@2'), 'ready'],
  [when('Ready=True@0'), 'ready'],
])('at generation 2, %j is %s', (status, expected) => {
  expect(judge(status)).toBe(expected);
});

test.each([
  [when('Ready=False@2', 'Stalled=True/NoSuchChart@2'), {}, 'failed: NoSuchChart'],
  [when('Stalled=True/NoSuchChart@1'), {}, UNSEEN],
  [when('Ready=False@2', 'Stalled=True@1'), {}, 'progressing: Stalled is True'],
  [{ phase: 'Failed', finishedAt: ENDED, observedGeneration: 2 }, {}, 'failed: phase is Failed'],
  [{ phase: 'Failed', finishedAt: ENDED }, { generation: 1 }, 'failed: phase is Failed'],
  [{ phase: 'Failed', finishedAt: ENDED }, {}, 'progressing: phase is Failed'],
  [{ ...when('Succeeded=False/Timeout'), completionTime: ENDED }, { generation: 1 }, 'failed: Timeout'],
  [when('Succeeded=False/Timeout'), { generation: 1 }, 'progressing: Succeeded is False: Timeout'],
])('only a final failure of this generation fails: %j, %j is %s', (status, metadata, expected) => {
  expect(judge(status, { metadata })).toBe(expected);
});

test.each([
  [when('Ready=False@1'), { spec: { suspend: true } }, PAUSED],
  [when('Ready=False'), { spec: { updateStrategy: { rollingUpdate: { paused: true } } } }, PAUSED],
  [when('Synced=False'), { metadata: { annotations: { 'crossplane.io/paused': 'true' } } }, PAUSED],
  [when('Ready=False@1', 'Paused=True@2'), {}, PAUSED],
  [when('ReconciliationPaused=True'), {}, PAUSED],
  [when('Available=False', 'Progressing=Unknown/RolloutPaused'), {}, PAUSED],
  [{ ...when('Ready=False'), printableStatus: 'Stopped' }, {}, PAUSED],
  [{ phase: 'Paused', observedGeneration: 1 }, {}, UNSEEN],
  [when('Paused=True@1'), {}, UNSEEN],
  [when('Ready=False', 'Paused=False'), { spec: { paused: false } }, 'progressing: Ready is False'],
  [when('Ready=False'), { metadata: { annotations: { 'a.io/paused': 'false' } } }, 'progressing: Ready is False'],
])('pausing: %j, %j is %s', (status, rest, expected) => {
  expect(judge(status, rest)).toBe(expected);
});

describe('Gateway API', () => {
  const parent = (name, controllerName, ...conditions) => ({
    parentRef: { name },
    controllerName,
    ...when(...conditions),
  });

  test.each([
    [[parent('a', 'x', 'Accepted=True@2', 'ResolvedRefs=True@2')], 'ready'],
    [
      [parent('a', 'x', 'Accepted=True'), parent('b', 'x', 'Accepted=False')],
      'progressing: parents[b]: Accepted is False',
    ],
    [[parent('a', 'x', 'Accepted=True', 'ResolvedRefs=False')], 'progressing: parents[a]: ResolvedRefs is False'],
    [[parent('a', 'x', 'Accepted=True@1')], UNSEEN],
    [[parent('a', 'x', 'Accepted=True@2'), parent('b', 'y', 'Accepted=True@1')], UNSEEN],
    [[parent('a', 'x', 'Accepted=False@1'), parent('a', 'x', 'Accepted=True@2')], 'ready'],
    [[parent('former', 'y', 'Accepted=False@1'), parent('a', 'x', 'Accepted=True@2')], 'ready'],
    [[parent('former', 'y', 'Accepted=True')], UNSEEN],
  ])('a route of a and b with the parents %j is %s', (parents, expected) => {
    expect(judge({ parents }, { spec: { parentRefs: [{ name: 'a' }, { name: 'b' }] } })).toBe(expected);
  });

  test('a broken listener counts although the Gateway is programmed', () => {
    const listeners = [{ name: 'https', ...when('Programmed=True', 'Conflicted=True') }];
    expect(judge({ ...when('Programmed=True'), listeners })).toBe('progressing: listeners[https]: Conflicted is True');
  });

  test('a policy follows its ancestors', () => {
    const ancestors = [{ ancestorRef: { name: 'edge' }, ...when('Accepted=False') }];
    expect(judge({ ancestors })).toBe('progressing: ancestors[edge]: Accepted is False');
  });
});

const aborted = { abort: true, phase: 'Degraded', message: 'analysis failed', observedGeneration: '2' };
const missing = { health: { status: 'Missing' } };
const unapproved = when('InstallPlanPending=True/RequiresApproval');

test.each([
  ['Rollout.argoproj.io', {}, aborted, 'failed: analysis failed'],
  ['Rollout.argoproj.io', {}, { ...aborted, observedGeneration: '1' }, UNSEEN],
  ['Rollout.argoproj.io', { workloadRef: {} }, aborted, 'progressing: phase is Degraded: analysis failed'],
  ['Rollout.argoproj.io', { replicas: 4 }, { pauseConditions: [{}], updatedReplicas: 1 }, PAUSED],
  ['Rollout.argoproj.io', {}, { phase: 'Healthy', ...when('Progressing=True/ReplicaSetUpdated') }, 'ready'],
  ['Application.argoproj.io', {}, missing, 'ready: waiting for a manual sync'],
  ['Application.argoproj.io', { syncPolicy: { automated: {} } }, missing, 'progressing: health.status is Missing'],
  ['Application.argoproj.io', {}, { ...missing, ...when('SyncError=True') }, 'progressing: SyncError is True'],
  ['ScaledObject.keda.sh', {}, when('Ready=True', 'Active=False', 'Fallback=False'), 'ready'],
  ['ScaledObject.keda.sh', {}, when('Ready=True', 'Fallback=True/NoMetric'), 'progressing: Fallback is True: NoMetric'],
  [
    'Subscription.operators.coreos.com',
    {},
    { ...unapproved, installedCSV: 'a.v1' },
    'ready: an upgrade is waiting for approval',
  ],
  ['Subscription.operators.coreos.com', {}, unapproved, 'progressing: InstallPlanPending is True: RequiresApproval'],
  [
    'Bucket.example.com',
    { forProvider: {} },
    when('Synced=True'),
    'progressing: Synced is True, but there is no Ready condition yet',
  ],
  ['Bucket.example.com', { forProvider: {} }, when('Synced=True', 'Ready=True'), 'ready'],
  ['Bucket.example.com', {}, when('Synced=True'), 'ready'],
  ['Upstream.gloo.solo.io', {}, { state: 2, reason: 'no port' }, 'progressing: state is Rejected: no port'],
  ['RouteTable.gateway.solo.io', {}, { statuses: { a: { state: 'Warning' } } }, 'progressing: state is Warning'],
  ['RouteTable.gateway.solo.io', {}, { statuses: { a: { state: 1 } } }, 'ready'],
])('%s with the spec %j and the status %j is %s', (groupKind, spec, status, expected) => {
  const [kind, ...group] = groupKind.split('.');
  expect(judge(status, { apiVersion: `${group.join('.')}/v1`, kind, spec })).toBe(expected);
});
