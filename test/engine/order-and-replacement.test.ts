/** Valid changes that go through only in the right order, or by the right kind of replacement. */

import { describe, expect, test } from 'vitest';
import { options } from '../../src/index.js';
import { actions, failure, newStack, unique, until } from '../support/cluster.js';
import { configMap, deployment, namespace, service, workload } from '../support/objects.js';

test.for(['in the same run', 'in the next run'])(
  "a new Namespace's default ServiceAccount is taken %s",
  async (when) => {
    const stack = await newStack();
    const space = unique('ns');
    const account = {
      apiVersion: 'v1',
      kind: 'ServiceAccount',
      metadata: { name: 'default', namespace: space },
      imagePullSecrets: [{ name: 'registry' }],
    };
    const exists = () => until(() => stack.read(account)).then(() => true);
    const gate = (wait) => options(namespace(space), { wait, timeout: when === 'in the same run' ? '1m' : '1s' });
    if (when === 'in the next run') await Promise.all([failure(stack.up(gate(() => false))), exists()]);
    const first = gate(exists);
    await stack.up([first, options(account, { dependsOn: first })]);
    expect((await stack.read(account)).imagePullSecrets).toEqual([{ name: 'registry' }]);
  },
);

/** A policy and its binding for the ConfigMap `app` in a stack's namespace. */
function policyFor({ namespace: name }, expression, operations = ['CREATE', 'UPDATE']) {
  const apiVersion = 'admissionregistration.k8s.io/v1';
  const resourceRules = [
    { apiGroups: [''], apiVersions: ['v1'], operations, resources: ['configmaps'], resourceNames: ['app'] },
  ];
  const matchResources = { namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': name } } };
  return [
    {
      apiVersion,
      kind: 'ValidatingAdmissionPolicy',
      metadata: { name },
      spec: { matchConstraints: { resourceRules }, validations: [{ expression }] },
    },
    {
      apiVersion,
      kind: 'ValidatingAdmissionPolicyBinding',
      metadata: { name },
      spec: { policyName: name, validationActions: ['Deny'], matchResources },
    },
  ];
}

const isRefused = (request) =>
  request.then(
    () => false,
    () => true,
  );

describe.concurrent("a dry run's denial", () => {
  const app = (tier) => configMap('app', { tier });
  async function newDenying() {
    const stack = await newStack('bare');
    const policy = policyFor(stack, "object.data.tier == 'small'");
    await stack.up([policy, app('small')]);
    await until(() => isRefused(stack.client.apply(app('large'), { dryRun: true, force: true })));
    return { stack, policy };
  }

  test('is final while its policy stays as it is', async () => {
    const { stack, policy } = await newDenying();
    const { code, hint } = await failure(stack.up([policy, app('large'), configMap('other')]));
    expect([code, hint, await stack.read(configMap('other'))]).toEqual([
      'rejected',
      expect.stringContaining('dependsOn'),
      undefined,
    ]);
  });

  test.for(['changes', 'deletes'])('is not final if the run %s the policy', async (verb) => {
    const { stack } = await newDenying();
    await stack.up([verb === 'changes' && policyFor(stack, 'true'), app('large')]);
    expect((await stack.read(app())).data).toEqual({ tier: 'large' });
  });
});

test.for([
  ['moves to another', 30_610, [30_612, 30_610]],
  ['takes the other in return', 30_620, [30_621, 30_620]],
  ['drops it', 30_630, [undefined, 30_630]],
])('a node port passes from a Service that %s', async ([, first, wanted]) => {
  const stack = await newStack('bare');
  const version = (ports) =>
    ['a', 'b'].map((name, index) => service(name, { type: 'NodePort', ports: [{ port: 80, nodePort: ports[index] }] }));
  await stack.up(version([first, first + 1]));
  const { changes } = await stack.up(version(wanted));
  const ports = (await Promise.all(version([]).map(stack.read))).map(({ spec }) => spec.ports[0].nodePort);
  expect(ports).toEqual([wanted[0] ?? ports[0], wanted[1]]);
  expect(changes.at(-1).effects).toEqual([`it takes the node port ${first} from Service ${stack.namespace}/a`]);
  expect(actions(await stack.plan(version(wanted)))).toEqual([]);
});

describe.concurrent('a deletion', () => {
  const denyDeletion = (stack) =>
    until(() => isRefused(stack.client.delete(configMap('app'), { name: 'app' }, { dryRun: true })));

  test('that a policy denies stops the run before its first write, and retain is the way out', async () => {
    const stack = await newStack('bare');
    await stack.up([configMap('app'), configMap('c', { n: '1' })]);
    for (const object of policyFor(stack, 'false', ['DELETE'])) await stack.client.create(object);
    await denyDeletion(stack);
    const next = configMap('c', { n: '2' });
    expect(await failure(stack.up(next))).toMatchObject({ code: 'rejected', hint: expect.stringContaining('retain') });
    expect([(await failure(stack.down())).code, (await stack.read(next)).data]).toEqual(['rejected', { n: '1' }]);
    await stack.up([options(configMap('app'), { retain: true }), next]);
    expect(actions(await stack.up(next))).toEqual(['release ConfigMap/app']);
  });

  test("that the stack's own policy denies follows the deletion of that policy", async () => {
    const stack = await newStack('bare');
    await stack.up([configMap('app'), policyFor(stack, 'false', ['DELETE'])]);
    await denyDeletion(stack);
    await stack.down();
    expect(await stack.read(configMap('app'))).toBeUndefined();
  });

  test('of a Namespace that the server never deletes is a release', async () => {
    const stack = await newStack('bare');
    await stack.up([configMap('c'), namespace('kube-public')], { adopt: true });
    expect(actions(await stack.up(configMap('c')))).toEqual(['release Namespace/kube-public']);
  });
});

describe.concurrent('a replacement', () => {
  const database = (storage, storageClassName, more = {}) =>
    workload('StatefulSet', 'db', {
      replicas: 2,
      podManagementPolicy: 'Parallel',
      persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Delete' },
      volumeClaimTemplates: [
        {
          metadata: { name: 'data' },
          spec: { storageClassName, accessModes: ['ReadWriteOnce'], resources: { requests: { storage } } },
        },
      ],
      ...more,
    });

  test.for([true, false])(
    'for a grown claim template keeps the pods, and expands the PVCs if it may (%s)',
    async (allowVolumeExpansion) => {
      const stack = await newStack();
      const list = (kind) => stack.client.list({ apiVersion: 'v1', kind });
      const name = stack.namespace;
      const [{ provisioner }] = await stack.client.list(
        { apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass' },
        { fieldSelector: 'metadata.name=standard' },
      );
      await stack.client.create({
        apiVersion: 'storage.k8s.io/v1',
        kind: 'StorageClass',
        metadata: { name },
        provisioner,
        allowVolumeExpansion,
      });
      const uids = async () =>
        [...(await list('Pod')), ...(await list('PersistentVolumeClaim'))].map(({ metadata }) => [
          metadata.uid,
          metadata.deletionTimestamp,
        ]);
      await stack.up(database('1Gi', name));
      const before = await uids();
      const { changes, losses } = await stack.up(database('2Gi', name));
      expect([changes[0].effects.join('\n'), losses, await uids()]).toEqual([
        expect.stringMatching(
          allowVolumeExpansion
            ? /keep running\n.*data-db-0 grows from 1Gi to 2Gi/
            : /keep running\n.*data-db-0 keeps its 1Gi/,
        ),
        [],
        before,
      ]);
      expect(changes[0].fields.map(({ path }) => path)).toEqual([
        'spec.volumeClaimTemplates[0].spec.resources.requests.storage',
      ]);
      const sizes = (await list('PersistentVolumeClaim')).map(({ spec }) => spec.resources.requests.storage);
      expect(sizes).toEqual(allowVolumeExpansion ? ['2Gi', '2Gi'] : ['1Gi', '1Gi']);
    },
  );

  test('says whether pods stop', async () => {
    const stack = await newStack('bare');
    const version = (n) => [
      deployment('web', {
        selector: { matchLabels: { n } },
        template: { metadata: { labels: { n } }, spec: { containers: [{ name: 'c', image: 'c' }] } },
      }),
      { ...configMap('c', { n }), immutable: true },
    ];
    await stack.up(version('1'), { wait: false });
    expect((await stack.plan(version('2'))).changes.map(({ effects }) => effects)).toEqual([
      ['its pods stop, all at once'],
      ['no pods stop'],
    ]);
  });
});
