import { createServer } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { failure, newStack, unique, until } from '../../../test/support/cluster.js';
import {
  claim,
  definition,
  deployment,
  job,
  jobEnded,
  service,
  widget,
  workload,
} from '../../../test/support/objects.js';
import { listen, sandboxIdentity } from '../../../test/support/proxy.js';

const said = (stack, text) => until(() => stack.events.some(({ message }) => message?.includes(text)));

test('a rollout is done only once its status has seen this version and no old pod is left', async () => {
  const stack = await newStack('bare');
  const web = (image) => deployment('web', { container: { image } });
  const one = { replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 };
  await stack.up([web('a')], { wait: false });
  await stack.setStatus(web(), { observedGeneration: 1, ...one });
  const running = stack.up([web('b')]);
  await said(stack, 'has not seen this version');
  await stack.setStatus(web(), { observedGeneration: 2, replicas: 2 });
  await said(stack, '1 old pod is still running');
  expect(await Promise.race([running, sleep(100, 'waiting')])).toBe('waiting');
  await stack.setStatus(web(), one);
  await running;

  await stack.up([web('c')], { wait: false });
  await stack.setStatus(web(), {
    observedGeneration: 3,
    updatedReplicas: 0,
    conditions: [{ type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded' }],
  });
  expect((await failure(stack.up([web('c')]))).message).toContain('failed: ProgressDeadlineExceeded');
});

test('nothing is awaited that cannot happen', async () => {
  const stack = await newStack('bare');
  const name = unique('late');
  const storageClass = {
    apiVersion: 'storage.k8s.io/v1',
    kind: 'StorageClass',
    metadata: { name },
    provisioner: 'a.test/p',
    volumeBindingMode: 'WaitForFirstConsumer',
  };
  const idle = [
    storageClass,
    claim('data', { storageClassName: name }),
    service('headless', { clusterIP: 'None' }),
    deployment('paused', { paused: true }),
  ];
  const sets = (image) =>
    [{ type: 'OnDelete' }, { rollingUpdate: { partition: 2 } }].map((updateStrategy, n) =>
      workload('StatefulSet', `db${n}`, { replicas: 2, updateStrategy, container: { image } }),
    );
  await stack.up([...idle, ...sets('a')], { wait: false });
  await stack.up([...idle, ...sets('b')], { wait: false });
  for (const set of sets())
    await stack.setStatus(set, { observedGeneration: 2, replicas: 2, readyReplicas: 2, updatedReplicas: 0 });
  expect((await stack.up([...idle, ...sets('b')], { timeout: 2000 })).changes).toEqual([]);
});

test.each([
  ['Complete', 'done'],
  ['Failed', 'failed: BackoffLimitExceeded'],
  [undefined, 'has an unknown outcome'],
])('a Job that vanishes as it ends (%s)', async (outcome, expected) => {
  const stack = await newStack('bare');
  const once = job('once', { ttlSecondsAfterFinished: 0 });
  const running = stack.up([once]).then(
    () => 'done',
    ({ message }) => message,
  );
  await until(() => stack.read(once));
  if (outcome) await stack.setStatus(once, jobEnded(outcome));
  await stack.client.delete(once, once.metadata, { propagationPolicy: 'Background' });
  expect(await running).toContain(expected);
  expect((await stack.plan([once])).changes).toHaveLength(outcome === 'Complete' ? 0 : 1);
});

test('a custom resource follows its conditions', async () => {
  const stack = await newStack('bare');
  const group = `${unique('g')}.test`;
  const objects = [definition(group), widget(group, 'w')];
  await stack.up(objects);
  await stack.setStatus(objects[1], { conditions: [{ type: 'Ready', status: 'False', reason: 'Building' }] });
  const running = failure(stack.up(objects));
  await said(stack, 'Building');
  await stack.setStatus(objects[1], { conditions: [{ type: 'Stalled', status: 'True', message: 'no such size' }] });
  expect((await running).message).toContain('failed: no such size');
});

test('a webhook that starts late is waited for, and a denial is not', async () => {
  const stack = await newStack('bare');
  const identity = sandboxIdentity(stack.kubeconfig);
  const server = createServer(identity, async (request, response) => {
    const { request: review, ...type } = JSON.parse(Buffer.concat(await request.toArray()).toString());
    const allowed = review.name !== 'denied';
    response
      .setHeader('content-type', 'application/json')
      .end(JSON.stringify({ ...type, response: { uid: review.uid, allowed, status: { message: 'not that name' } } }));
  });
  const port = await listen(server);
  server.close();
  const webhook = {
    name: 'late.acme.test',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    clientConfig: { url: `https://127.0.0.1:${port}`, caBundle: identity.cert.toString('base64') },
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': stack.namespace } },
    rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['services'] }],
  };
  const registered = await stack.client.create({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: unique('late') },
    webhooks: [webhook],
  });
  onTestFinished(() => stack.client.delete(registered, registered.metadata));
  await sleep(1000);
  const running = stack.up([service('web')]);
  expect(await Promise.race([running, sleep(5000, 'retrying')])).toBe('retrying');
  server.listen(port, '127.0.0.1');
  await running;
  expect((await failure(stack.up([service('denied')]))).details).toEqual([expect.stringContaining('not that name')]);
});
