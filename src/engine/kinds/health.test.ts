import { describe, expect, test } from 'vitest';
import { healthOf } from './health.js';

const is = (type, status, reason?) => ({ conditions: [{ type, status, reason }] });
const pods = (replicas, updatedReplicas, ready) => ({
  replicas,
  updatedReplicas,
  readyReplicas: ready,
  availableReplicas: ready,
});
const nodes = (updatedNumberScheduled, numberAvailable) => ({
  desiredNumberScheduled: 2,
  updatedNumberScheduled,
  numberAvailable,
});
const two = { replicas: 2 };
const onDelete = { ...two, updateStrategy: { type: 'OnDelete' } };
const deadline = is('Progressing', 'False', 'ProgressDeadlineExceeded');
const STALE = 'progressing: its controller has not seen this version yet';

/** By kind: the spec, the status, the health and any metadata. */
const CASES = {
  'apps/v1 Deployment': [
    [two, pods(2, 2, 2), 'ready'],
    [two, { ...pods(2, 2, 2), observedGeneration: 1 }, STALE],
    [two, pods(3, 1, 2), 'progressing: 1 of 2 pods updated'],
    [two, pods(3, 2, 2), 'progressing: 1 old pod is still running'],
    [two, pods(2, 2, 1), 'progressing: 1 of 2 pods available'],
    [{}, {}, 'progressing: 0 of 1 pods updated'],
    [two, { ...pods(2, 2, 1), ...deadline }, 'failed: ProgressDeadlineExceeded'],
    [two, { ...pods(2, 2, 2), ...deadline }, 'ready'],
    [{ paused: true }, {}, 'ready: paused'],
    [{ replicas: 0 }, { observedGeneration: 0 }, 'ready', { generation: 1 }],
    [{ replicas: 0 }, pods(2, 0, 2), 'progressing: 2 old pods are still running'],
  ],
  'apps/v1 StatefulSet': [
    [two, pods(2, 2, 2), 'ready'],
    [two, { ...pods(2, 2, 2), observedGeneration: 1 }, STALE],
    [two, pods(2, 1, 2), 'progressing: 1 of 2 pods updated'],
    [{ ...two, updateStrategy: { rollingUpdate: { partition: 1 } } }, pods(2, 1, 2), 'ready'],
    [onDelete, pods(2, 0, 2), 'ready'],
    [{ ...two, minReadySeconds: 5 }, { ...pods(2, 2, 2), availableReplicas: 1 }, 'progressing: 1 of 2 pods ready'],
    [two, pods(3, 3, 3), 'progressing: 1 old pod is still running'],
  ],
  'apps/v1 DaemonSet': [
    [{}, nodes(2, 2), 'ready'],
    [{}, {}, 'ready'],
    [{}, { observedGeneration: 1 }, STALE],
    [{}, nodes(1, 2), 'progressing: 1 of 2 pods updated'],
    [{}, nodes(2, 1), 'progressing: 1 of 2 pods available'],
    [onDelete, nodes(0, 2), 'ready'],
  ],
  'apps/v1 ReplicaSet': [
    [two, pods(2, 0, 2), 'ready'],
    [two, pods(2, 0, 1), 'progressing: 1 of 2 pods available'],
  ],
  'v1 ReplicationController': [[two, {}, 'progressing: 0 of 2 pods available']],
  'batch/v1 Job': [
    [{}, is('Complete', 'True'), 'ready'],
    [{ suspend: true }, is('Failed', 'True', 'BackoffLimitExceeded'), 'failed: BackoffLimitExceeded'],
    [{ suspend: true }, {}, 'ready: suspended'],
    [{ completions: 3 }, { succeeded: 1, ...is('Failed', 'False') }, 'progressing: 1 of 3 pods completed'],
  ],
  'v1 Pod': [
    [{}, {}, 'progressing: pending'],
    [{}, { phase: 'Running', ...is('Ready', 'False') }, 'progressing: running, but not ready'],
    [{}, { phase: 'Running', ...is('Ready', 'True') }, 'ready'],
    [{}, { phase: 'Succeeded' }, 'ready'],
    [{}, { phase: 'Failed', reason: 'Evicted', message: 'no memory' }, 'failed: Evicted: no memory'],
  ],
  'v1 PersistentVolumeClaim': [
    [{}, { phase: 'Bound' }, 'ready'],
    [{}, { phase: 'Pending' }, 'progressing: no volume is bound'],
    [{}, { phase: 'Lost' }, 'failed: its volume is gone'],
  ],
  'v1 Service': [
    [{ type: 'ClusterIP' }, {}, 'ready'],
    [{ type: 'LoadBalancer' }, { loadBalancer: { ingress: [] } }, 'progressing: the load balancer has no address'],
    [{ type: 'LoadBalancer' }, { loadBalancer: { ingress: [{ ip: '192.0.2.1' }] } }, 'ready'],
  ],
  'apiextensions.k8s.io/v1 CustomResourceDefinition': [
    [{}, {}, 'progressing: not established'],
    [{}, is('Established', 'True'), 'ready'],
    [{}, is('NamesAccepted', 'False', 'PluralConflict'), 'failed: PluralConflict'],
  ],
  'v1 ConfigMap': [
    [{}, {}, 'ready'],
    [{}, {}, 'progressing: it is being deleted', { deletionTimestamp: '2026-01-01T00:00:00Z' }],
  ],
  'example.com/v1 Deployment': [[two, is('Ready', 'True'), 'ready']],
};

describe.for(Object.entries(CASES))('%s', ([type, cases]) => {
  const [apiVersion, kind] = type.split(' ');
  test.for(cases)('spec %j with status %j is %s', ([spec, status, expected, metadata]) => {
    const { state, message } = healthOf({
      apiVersion,
      kind,
      metadata: { name: 'a', generation: 2, ...metadata },
      spec,
      status: { observedGeneration: 2, ...status },
    });
    expect(message ? `${state}: ${message}` : state).toBe(expected);
  });
});
