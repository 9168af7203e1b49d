import { expect, test } from 'vitest';
import {
  claim,
  configMap,
  definition,
  deployment,
  namespace,
  secret,
  service,
  widget,
} from '../../../test/support/objects.js';
import { identityOf, keyOfObject } from '../../objects/identity.js';
import { reaches } from './graph.js';
import { creationOrder, deletionOrder } from './order.js';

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

const inShop = (object) => ({ ...object, metadata: { ...object.metadata, namespace: 'shop' } });
const account = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'a' } };
const storageClass = { apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass', metadata: { name: 'fast' } };
const reading = (ref) => deployment('web', { container: { envFrom: [{ [ref]: { name: 'a' } }] } });
const webhook = (group) => ({
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'ValidatingWebhookConfiguration',
  metadata: { name: 'a' },
  webhooks: [{ rules: [{ apiGroups: [group] }], clientConfig: { service: { namespace: 'shop', name: 'web' } } }],
});

test.for([
  ['a Namespace, its contents', namespace('shop'), inShop(configMap('a'))],
  ['a CRD, its objects', definition('example.com'), custom],
  ['a ConfigMap, its reader', configMap('a'), reading('configMapRef')],
  ['a Secret, its reader', secret('a'), reading('secretRef')],
  ['a ServiceAccount, its pods', account, deployment('web', { pod: { serviceAccountName: 'a' } })],
  ['a Service, the pods of its namespace', inShop(service('db')), inShop(deployment('web'))],
  ['a ClusterRole, all pods', rbac('ClusterRole'), inShop(deployment('web'))],
  ['a Role, its binding', rbac('Role'), { ...rbac('RoleBinding'), roleRef: { kind: 'Role', name: 'a' } }],
  ['a StorageClass, its PVCs', storageClass, claim('data', { storageClassName: 'fast' })],
  ['any built-in object, a webhook', configMap('a'), webhook('example.com')],
  ['a webhook, the custom resources of its group', webhook('example.com'), custom],
  ['a webhook for every group, a custom resource', webhook('*'), custom],
])('created in this order, and deleted in reverse: %s', ([, first, second]) => {
  const nodes = [nodeOf(second), nodeOf(first)];
  const order = (graph) => [comesAfter(graph, second, first), comesAfter(graph, first, second)];
  expect(order(creationOrder(nodes))).toEqual([true, false]);
  expect(order(deletionOrder(nodes))).toEqual([false, true]);
});

test.for([
  ['a ConfigMap that a workload does not name', configMap('b'), reading('configMapRef')],
  ['a ConfigMap in another namespace', inShop(configMap('a')), reading('configMapRef')],
  ['a Service in another namespace', inShop(service('db')), deployment('web')],
  ['a CRD of another group', definition('example.org'), custom],
  ['a webhook for another group', webhook('example.org'), custom],
])('no order is inferred for %s', ([, one, other]) => {
  const graph = creationOrder([nodeOf(one), nodeOf(other)]);
  expect([comesAfter(graph, one, other), comesAfter(graph, other, one)]).toEqual([false, false]);
});

test("custom resources wait until the workload behind their webhook's Service is ready", () => {
  const [server, other] = [inShop(deployment('web')), inShop(deployment('db'))];
  const objects = [custom, webhook('example.com'), inShop(service('web')), server, other];
  const edges = [...creationOrder(objects.map((object) => nodeOf(object))).values()].flat();
  expect(edges.filter(({ ready }) => ready)).toEqual([{ to: keyOfObject(server), ready: 'unless-no-wait' }]);
});

test('dependsOn overrides an inferred order', () => {
  const [db, web] = [service('db'), deployment('web')];
  const graph = creationOrder([nodeOf(db, [web]), nodeOf(web)]);
  expect([comesAfter(graph, db, web), comesAfter(graph, web, db)]).toEqual([true, false]);
});

test('a cycle of dependsOn stops a creation, and no deletion', () => {
  const [a, b] = [configMap('a'), configMap('b')];
  const nodes = [nodeOf(a, [b]), nodeOf(b, [a])];
  expect(() => creationOrder(nodes)).toThrow('cycle');
  const graph = deletionOrder(nodes);
  expect(comesAfter(graph, a, b)).not.toBe(comesAfter(graph, b, a));
});
