import { expect, test } from 'vitest';
import { definition, deployment, widget } from '../../../test/support/objects.js';
import { isStaleDefault } from './defaults.js';

const web = deployment('web');
const pod = { apiVersion: 'v1', kind: 'Pod' };
const policy = { apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy' };
const crd = definition('example.com');
const POD_SPEC = 'spec.template.spec';

test.for([
  ['app:1', 'IfNotPresent', 'app:2', false],
  ['app:1', 'IfNotPresent', 'app:2@sha256:ab', false],
  ['app:1', 'IfNotPresent', 'app:latest', true],
  ['app:1', 'IfNotPresent', 'app', true],
  ['app:1', 'IfNotPresent', 'registry:5000/app', true],
  ['app:1', 'IfNotPresent', 'app@sha256:ab', true],
  ['app:latest', 'Always', 'app:2', true],
  ['app:latest', 'Always', 'app:latest', false],
])('from %s (%s) to %s, the pull policy is stale: %s', ([image, imagePullPolicy, next, expected]) => {
  const path = [...POD_SPEC.split('.'), 'containers', { name: 'main' }, 'imagePullPolicy'];
  expect(isStaleDefault(web, path, { image, imagePullPolicy }, { image: next })).toBe(expected);
});

test.for([
  ['spec.containers.0.imagePullPolicy', { image: 'app:1' }, { image: 'app' }, false, pod],
  [`${POD_SPEC}.serviceAccount`, { serviceAccountName: 'a' }, {}, true, web],
  [`${POD_SPEC}.serviceAccount`, { serviceAccountName: 'a' }, { serviceAccountName: 'a' }, false, web],
  [`${POD_SPEC}.serviceAccountName`, { serviceAccountName: 'a' }, { serviceAccount: 'b' }, true, web],
  ['spec.serviceAccountName', { serviceAccountName: 'default' }, {}, false, pod],
  [`${POD_SPEC}.dnsPolicy`, { hostNetwork: true }, {}, false, web],
  ['spec.strategy.rollingUpdate', {}, { type: 'Recreate' }, true, web],
  ['spec.strategy.rollingUpdate', {}, {}, false, web],
  ['spec.strategy.rollingUpdate', {}, { type: 'Recreate' }, false, widget('example.com', 'w')],
  ['spec.policyTypes', {}, { egress: [{}] }, true, policy],
  ['spec.policyTypes', {}, { egress: [] }, false, policy],
  ['spec.names.listKind', { kind: 'A' }, { kind: 'B' }, true, crd],
  ['spec.names.singular', { kind: 'A' }, { kind: 'A' }, false, crd],
])('%s, from %j to %j, is stale: %s', ([path, live, desired, expected, object]) => {
  expect(isStaleDefault(object, path.split('.'), live, desired)).toBe(expected);
});
