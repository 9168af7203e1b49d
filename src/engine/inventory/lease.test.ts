import { expect, test } from 'vitest';
import { actions, failure, newStack } from '../../../test/support/cluster.js';
import { configMap } from '../../../test/support/objects.js';
import { startProxy } from '../../../test/support/proxy.js';
import { microTime } from '../../base/time.js';
import { connect } from '../../client/client.js';

const lease = (holderIdentity, renewTime = microTime()) => ({
  apiVersion: 'coordination.k8s.io/v1',
  kind: 'Lease',
  metadata: { name: 'kubelathe.app' },
  spec: { holderIdentity, leaseDurationSeconds: 600, renewTime },
});
const LONG_AGO = '2020-01-01T00:00:00.000000Z';
const release = (client) => client.delete(lease(), lease().metadata);

/** Runs `up` against a Lease that another run holds, and calls `change` between the first two reads of the Lease. */
async function upWhile(change) {
  const stack = await newStack('bare');
  await stack.client.apply(lease('first'));
  let reads = 0;
  const proxy = await startProxy(stack.kubeconfig, {
    intercept: async ({ method, url }) => {
      if (method === 'GET' && url.includes('/leases/') && ++reads === 2) await change(stack.client);
    },
  });
  return stack.up([configMap('a')], { client: connect({ kubeconfig: proxy.kubeconfig, env: {} }) });
}

test.each([
  ['deleted', release],
  ['left with no holder', (client) => client.apply(lease(undefined))],
])('a run goes ahead when the Lease is %s between two polls', async (_, change) => {
  expect(actions(await upWhile(change))).toEqual(['create ConfigMap/a']);
});

test('a Lease that changes hands between two polls is refused in the name of its new holder', async () => {
  const error = await failure(upWhile((client) => client.apply(lease('second'))));
  expect(error).toMatchObject({ code: 'locked', message: expect.stringContaining('(second)') });
});

test.each([
  ['released', release, 'fulfilled'],
  ['renewed', (client) => client.apply(lease('sleeper')), 'locked'],
])('a lapsed Lease that is %s while the plan is confirmed', async (_, change, outcome) => {
  const stack = await newStack('bare');
  await stack.client.apply(lease('sleeper', LONG_AGO));
  let changed = false;
  const confirm = () => change(stack.client).then(() => (changed = true));
  const [{ status, reason }] = await Promise.allSettled([stack.up([configMap('a')], { confirm })]);
  expect([changed, reason?.code ?? status]).toEqual([true, outcome]);
});
