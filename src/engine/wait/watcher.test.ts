import { expect, test } from 'vitest';
import { failure, newStack, until } from '../../../test/support/cluster.js';
import { configMap, service } from '../../../test/support/objects.js';
import { startProxy } from '../../../test/support/proxy.js';
import { connect } from '../../client/client.js';
import { options } from '../../program/authoring/options.js';
import { MEMBER_LABEL } from '../model/names.js';

test.concurrent.for([
  ['was a ClusterIP Service', false],
  ["had lost the stack's label", true],
])('a LoadBalancer is not judged by a watch entry from when it %s', async ([, unlabel], { onTestFinished }) => {
  const stack = await newStack('bare');
  await stack.up([service('late')]);
  const balancer = (name) => service(name, { type: 'LoadBalancer' });
  const first = balancer('first');
  const gate = options(configMap('gate'), { dependsOn: first });
  const proxy = await startProxy(stack.kubeconfig, { onTestFinished });
  const client = connect({ kubeconfig: proxy.kubeconfig, env: {} });
  let isWritten = false;
  let isStalled = false;
  // The watch that `first` opened holds the old `late`, and hears nothing once `late` is written.
  proxy.intercept = async ({ write, url }) => {
    if (isWritten && url.includes('watch=') && url.includes('/services')) {
      isStalled = true;
      await new Promise(() => {});
    }
    if (!write || !url.includes('/services/late') || isWritten) return undefined;
    isWritten = true;
    return 'reset';
  };
  const late = options(balancer('late'), { dependsOn: gate, timeout: '3s' });
  const running = failure(stack.up([first, gate, late], { client }));
  await until(() => proxy.requests.some(({ url }) => url.includes('watch=') && url.includes('/services')));
  if (unlabel) await stack.client.patch(late, late.metadata, { metadata: { labels: { [MEMBER_LABEL]: null } } });
  await stack.setStatus(first, { loadBalancer: { ingress: [{ ip: '192.0.2.1' }] } });
  expect((await running).message).toContain('late is not ready after 3s: the load balancer has no address');
  expect(isStalled).toBe(true);
});
