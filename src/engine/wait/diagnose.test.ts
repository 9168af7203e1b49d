import { expect, test } from 'vitest';
import { failure, newStack } from '../../../test/support/cluster.js';
import { configMap, podTemplate, workload } from '../../../test/support/objects.js';
import { options } from '../../program/authoring/options.js';

test.concurrent.for([
  ['its controller, after another owner', ['other', 'controller'], true],
  ['an owner, and not its controller', ['owner'], false],
])('a pod counts for a workload only if that is its controller: %s', async ([, roles, isBlamed]) => {
  const stack = await newStack('bare');
  const set = workload('StatefulSet', 'db');
  await stack.up([options(set, { wait: false })]);
  await stack.setStatus(set, { observedGeneration: 1, replicas: 1 });
  const [live, other] = [await stack.read(set), await stack.client.create(configMap('other'))];
  const ownerReferences = roles.map((role) => {
    const { apiVersion, kind, metadata } = role === 'other' ? other : live;
    return { apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: role === 'controller' };
  });
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'p', ownerReferences }, spec: podTemplate('p').spec };
  await stack.client.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default' } });
  await stack.client.create(pod);

  const { message, details } = await failure(stack.up([workload('StatefulSet', 'db')], { timeout: 1000 }));
  expect(message).toContain('db is not ready');
  expect(details.join('\n').includes('pod p')).toBe(isBlamed);
});
