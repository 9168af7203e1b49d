import { expect, test } from 'vitest';
import { writeYaml } from '../../src/yaml/write.js';
import { actions, failure, newStack } from '../support/cluster.js';
import { helm } from '../support/commands.js';
import { folderWith } from '../support/files.js';
import { configMap, deployment, secret, service } from '../support/objects.js';

const app = (data) => [
  configMap('web', data),
  secret('web', { password: 'hunter22' }),
  service('web'),
  deployment('web'),
];
const list = (items) => ({ apiVersion: 'v1', kind: 'List', items });

const DEPLOYERS = {
  'kubectl apply': (stack, objects) => stack.kubectl('apply -f -', list(objects)),
  'kubectl apply --server-side': (stack, objects) => stack.kubectl('apply --server-side -f -', list(objects)),
  'kubectl create': (stack, objects) => stack.kubectl('create -f -', list(objects)),
  async helm({ kubeconfig, namespace }, objects) {
    const chart = folderWith({
      'Chart.yaml': 'apiVersion: v2\nname: app\nversion: 1.0.0\n',
      'templates/all.yaml': writeYaml(objects),
    });
    expect(await helm(4, ['install', 'app', chart, '--kubeconfig', kubeconfig, '-n', namespace])).toMatchObject({
      code: 0,
    });
  },
};

test.concurrent.each(Object.keys(DEPLOYERS))(
  'what %s deployed is adopted in place, and its fields can then be dropped',
  async (name) => {
    const stack = await newStack();
    const objects = app({ a: '1', b: '2' });
    await DEPLOYERS[name](stack, objects);
    await stack.kubectl('rollout restart deployment/web');
    const facts = () =>
      Promise.all(objects.map(stack.read)).then((all) =>
        all.map(({ metadata, spec }) => [metadata.uid, spec?.template, spec?.clusterIP]),
      );
    const before = await facts();

    const { changes } = await stack.up(objects, { adopt: true });
    expect(changes.map(({ action }) => action)).toEqual(['adopt', 'adopt', 'adopt', 'adopt']);
    expect(changes.flatMap(({ fields }) => fields).filter(({ path }) => !path.startsWith('metadata.'))).toEqual([]);
    expect(await facts()).toEqual(before);
    expect((await stack.plan(objects)).changes).toEqual([]);

    await stack.up(app({ a: '3' }));
    expect((await stack.read(objects[0])).data).toEqual({ a: '3' });
    expect((await stack.read(objects[1])).metadata.annotations).toBeUndefined();
  },
);

test('the plan of an adoption lists each field that it removes, and a narrowed one takes nothing else', async () => {
  const stack = await newStack('bare');
  await stack.kubectl('create -f -', list([configMap('a', { kept: '1', dropped: '2' }), configMap('b')]));
  const objects = [configMap('a', { kept: '1' }), configMap('b')];
  expect((await failure(stack.plan(objects, { adopt: ['ConfigMap/a'] }))).details).toEqual([
    expect.stringContaining('/b: it is managed by kubectl-create'),
  ]);
  const { changes } = await stack.up(objects.slice(0, 1), { adopt: ['ConfigMap/a'] });
  expect(changes[0].fields).toContainEqual({ path: 'data.dropped', before: '2', manager: 'kubectl-create' });
  expect((await stack.read(objects[0])).data).toEqual({ kept: '1' });
});

test('an object with no record of its owners is adopted too, and none is ever recreated for it', async () => {
  const stack = await newStack('bare');
  const { metadata } = await stack.client.create(configMap('a', { old: '1' }));
  await stack.client.patch(configMap('a'), metadata, { metadata: { managedFields: [{}] } });
  await stack.up([configMap('a')], { adopt: true });
  expect((await stack.read(configMap('a'))).data).toEqual({ key: 'value' });

  await stack.kubectl('create -f -', { ...configMap('fixed', { old: '1' }), immutable: true });
  const error = await failure(stack.up([{ ...configMap('fixed'), immutable: true }], { adopt: true }));
  expect(error.details.at(-1)).toContain('never recreates');
});

test('moving objects about in a program plans nothing', async () => {
  const stack = await newStack('bare');
  await stack.up([configMap('a'), configMap('b')]);
  const moved = () => [
    [configMap('b', undefined, { namespace: stack.namespace })],
    Promise.resolve({ toJSON: () => configMap('a') }),
  ];
  expect([actions(await stack.up(moved)), await stack.history()]).toEqual([[], ['1 succeeded']]);
});

const autoscaler = {
  apiVersion: 'autoscaling/v2',
  kind: 'HorizontalPodAutoscaler',
  metadata: { name: 'web' },
  spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' }, maxReplicas: 10 },
};

test.each([undefined, 5])('replicas go to an autoscaler, and come back (the program says %s)', async (replicas) => {
  const stack = await newStack('bare');
  const web = (image, count) => deployment('web', { replicas: count, container: { image } });
  const deploy = async (objects) => {
    await stack.up(objects, { wait: false });
    return (await stack.read(objects[0])).spec.replicas;
  };
  await deploy([web('a', 5)]);
  expect(await deploy([web('a', replicas), autoscaler])).toBe(5);
  await stack.client.patch(
    web(),
    { name: 'web' },
    { spec: { replicas: 8 } },
    { subresource: 'scale', fieldManager: 'kube-controller-manager' },
  );
  expect((await stack.status()).drifted).toBe(false);
  expect(await deploy([web('b', replicas), autoscaler])).toBe(8);
  expect(await deploy([web('b', 2)])).toBe(2);
});

test("an autoscaler that is not the stack's keeps its replicas too", async () => {
  const stack = await newStack('bare');
  const web = deployment('web', { replicas: 2 });
  await stack.up([web], { wait: false });
  await stack.client.create(autoscaler);
  await stack.client.patch(
    web,
    web.metadata,
    { spec: { replicas: 8 } },
    { subresource: 'scale', fieldManager: 'kube-controller-manager' },
  );
  expect((await stack.up([web], { wait: false })).changes).toEqual([]);
});
