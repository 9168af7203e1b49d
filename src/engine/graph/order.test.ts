import { expect, test } from 'vitest';
import { configMap, deployment, secret, widget } from '../../../test/support/objects.js';
import { identityOf, keyOfObject } from '../../objects/identity.js';
import { reaches } from './graph.js';
import { deletionOrder } from './order.js';

const nodeOf = (manifest, after = []) => ({
  key: keyOfObject(manifest),
  identity: identityOf(manifest),
  manifest,
  after: after.map(keyOfObject),
});
const comesAfter = (graph, later, earlier) => reaches(graph, keyOfObject(later), keyOfObject(earlier));
const rbac = (kind) => ({ apiVersion: 'rbac.authorization.k8s.io/v1', kind, metadata: { name: 'a' } });
const custom = widget('example.com', 'w');

test.for([
  deployment('operator'),
  { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'a' } },
  rbac('Role'),
  rbac('ClusterRoleBinding'),
  secret('credentials'),
])('a $kind is deleted after the custom resources', (object) => {
  expect(comesAfter(deletionOrder([nodeOf(object), nodeOf(custom)]), object, custom)).toBe(true);
});

test('an object that depends on a custom resource is deleted before it', () => {
  const graph = deletionOrder([nodeOf(configMap('c'), [custom]), nodeOf(custom)]);
  expect([comesAfter(graph, custom, configMap('c')), comesAfter(graph, configMap('c'), custom)]).toEqual([true, false]);
});
