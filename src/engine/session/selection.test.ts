import { expect, test } from 'vitest';
import { select } from './selection.js';

const CANDIDATES = [
  { apiVersion: 'v1', kind: 'Service', namespace: 'a', name: 'web' },
  { apiVersion: 'serving.knative.dev/v1', kind: 'Service', namespace: 'a', name: 'web' },
  { apiVersion: 'v1', kind: 'PersistentVolumeClaim', namespace: 'a', name: 'data' },
  { apiVersion: 'v1', kind: 'PersistentVolumeClaim', namespace: 'b', name: 'data' },
  { apiVersion: 'v1', kind: 'Namespace', name: 'a' },
  { apiVersion: 'v1', kind: 'Namespace', name: 'a' },
];

test.each([
  ['Service.core/web', ['/Service/a/web']],
  ['service.serving.knative.dev/a/web', ['serving.knative.dev/Service/a/web']],
  ['PersistentVolumeClaim/b/data', ['/PersistentVolumeClaim/b/data']],
  ['Namespace/a', ['/Namespace//a']],
  ['Service.apps/web', []],
])('%s', (name, keys) => {
  expect([...select([name], CANDIDATES, '--adopt')]).toEqual(keys);
});

test.each(['Service/web', 'Service/a/web', 'PersistentVolumeClaim/data'])('%s is ambiguous', (name) => {
  expect(() => select([name], CANDIDATES, '--adopt')).toThrow(`--adopt=${name} fits 2 objects`);
});
