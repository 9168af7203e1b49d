import { randomBytes } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { ConfigMap, Secret } from '../../src/generated/api/core/v1.js';
import { options } from '../../src/index.js';
import { actions, failure, newStack, unique, until } from '../support/cluster.js';
import {
  claim,
  configMap,
  definition,
  deployment,
  job,
  namespace,
  service,
  widget,
  workload,
} from '../support/objects.js';
import { startProxy } from '../support/proxy.js';

const RBAC = 'rbac.authorization.k8s.io/v1';

describe.concurrent.each(['full', 'old'])('on the %s cluster', (cluster) => {
  test('a killed run is finished by the next, which prunes what was dropped meanwhile', async ({ onTestFinished }) => {
    const stack = await newStack(cluster);
    const objects = ['a', 'b', 'c'].map((name) => configMap(name));
    const hangs = ({ write, url }) => write && url.includes('/configmaps/c?');
    const proxy = await startProxy(stack.kubeconfig, {
      onTestFinished,
      intercept: (request) => (hangs(request) ? new Promise(() => {}) : undefined),
    });
    const run = stack.begin(['up', '--yes'], objects, { through: proxy.kubeconfig });
    await until(async () => proxy.requests.some(hangs) && (await stack.read(objects[0])) && stack.read(objects[1]));
    expect((await failure(stack.up(objects))).code).toBe('locked');
    run.child.kill('SIGKILL');
    await run.done;
    expect(run.child.signalCode).toBe('SIGKILL');
    expect(actions(await stack.up(objects.slice(1)))).toEqual(['create ConfigMap/c', 'delete ConfigMap/a']);
    expect(await stack.history()).toEqual(['1 unfinished', '2 succeeded']);
  });

  test('a failed run prunes nothing, and what it created is pruned later', async () => {
    const stack = await newStack(cluster);
    await stack.up([configMap('old')]);
    const broken = job('broken', { backoffLimit: 0, annotations: { 'kubelathe/simulate': 'failure' } });
    expect((await failure(stack.up([configMap('a'), broken]))).code).toBe('not-ready');
    expect(await stack.read(configMap('old'))).toBeDefined();
    expect(actions(await stack.up([configMap('b')]))).toEqual([
      'create ConfigMap/b',
      'delete ConfigMap/a',
      'delete ConfigMap/old',
      'delete Job/broken',
    ]);
  });

  test('large objects meet no limit, in the state or in a rollback', async () => {
    const stack = await newStack(cluster);
    const crd = definition(`${unique('g')}.test`, {
      properties: { size: { type: 'integer', description: randomBytes(300 * 1024).toString('base64') } },
    });
    const version = () => [
      crd,
      ...[1, 2, 3, 4, 5].map((n) => configMap(`big-${n}`, { text: randomBytes(450 * 1024).toString('base64') })),
    ];
    const first = version();
    await stack.up(first);
    expect((await stack.up(version())).changes).toHaveLength(5);
    await stack.rollback();
    expect((await stack.read(first[3])).data.text === first[3].data.text).toBe(true);
    await stack.down();
    const labelSelector = 'kubelathe/state-of';
    expect([
      await stack.client.list(Secret, { labelSelector }),
      await stack.client.list(ConfigMap, { labelSelector }),
    ]).toEqual([[], []]);
  });

  test('an object whose version is retired is updated in place', async () => {
    const stack = await newStack(cluster);
    const group = `${unique('g')}.test`;
    const versions = (served) => definition(group, { versions: [{ name: 'v1' }, { name: 'v1beta1', served }] });
    await stack.up([versions(true), widget(group, 'w', { size: 1 }, 'v1beta1')]);
    const { uid } = (await stack.read(widget(group, 'w'))).metadata;
    await stack.up([versions(false), widget(group, 'w', { size: 2 })]);
    expect(await stack.read(widget(group, 'w'))).toMatchObject({ metadata: { uid }, spec: { size: 2 } });
  });

  test('an instance may come before its new CRD and Namespace, and use a field in the run that adds it', async () => {
    const stack = await newStack(cluster);
    const [group, home] = [`${unique('g')}.test`, unique('ns')];
    const instance = (spec) => ({ ...widget(group, 'w', spec), metadata: { name: 'w', namespace: home } });
    const first = [instance({ size: 1 }), definition(group), namespace(home)];
    expect((await stack.plan(first)).changes.map(({ unverified }) => unverified)).toEqual([
      'its kind is not served yet',
      undefined,
      undefined,
    ]);
    expect([await stack.client.find(ConfigMap, { name: 'kubelathe.app' }), await stack.read(namespace(home))]).toEqual([
      undefined,
      undefined,
    ]);
    await stack.up(first);

    const second = [
      instance({ size: 1, colour: 'red' }),
      definition(group, { properties: { size: { type: 'integer' }, colour: { type: 'string' } } }),
      namespace(home),
    ];
    const { changes } = await stack.up(second);
    expect(changes[0]).toMatchObject({
      fields: [{ path: 'spec.colour', after: 'red' }],
      unverified: expect.any(String),
    });
    expect((await stack.read(second[0])).spec).toEqual({ size: 1, colour: 'red' });
  });

  test('what cannot change is replaced, and the plan names the field', async () => {
    const stack = await newStack(cluster);
    const className = unique('class');
    const version = (n) => {
      const web = deployment('web', { replicas: 0 });
      web.spec.selector.matchLabels = web.spec.template.metadata.labels = { app: `web-${n}` };
      return [
        web,
        job('job', { container: { image: `app:${n}` } }),
        {
          apiVersion: RBAC,
          kind: 'RoleBinding',
          metadata: { name: 'b' },
          roleRef: { kind: 'Role', name: `r${n}`, apiGroup: 'rbac.authorization.k8s.io' },
        },
        workload('StatefulSet', 'db', {
          replicas: 0,
          serviceName: 'db',
          volumeClaimTemplates: [{ metadata: { name: `data${n}` }, spec: claim('x').spec }],
        }),
        { ...configMap('fixed', { n: `${n}` }), immutable: true },
        service('headless', { clusterIP: n === 1 ? undefined : 'None' }),
        {
          apiVersion: 'v1',
          kind: 'Pod',
          metadata: { name: 'pod' },
          spec: { automountServiceAccountToken: false, containers: [{ name: 'c', image: 'a', args: [`${n}`] }] },
        },
        {
          apiVersion: 'storage.k8s.io/v1',
          kind: 'StorageClass',
          metadata: { name: className },
          provisioner: `a.test/p${n}`,
        },
        { apiVersion: 'scheduling.k8s.io/v1', kind: 'PriorityClass', metadata: { name: className }, value: n },
      ];
    };
    await until(() => stack.read({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default' } }));
    await stack.up(version(1));
    const uids = () => Promise.all(version(1).map(async (object) => (await stack.read(object)).metadata.uid));
    const before = await uids();
    const { changes } = await stack.up(version(2));
    expect(changes.map(({ action, fields }) => `${action} ${fields[0].path}`)).toEqual(
      [
        'spec.selector.matchLabels.app',
        'spec.template.spec.containers[name=main].image',
        'roleRef.name',
        'spec.volumeClaimTemplates[0].metadata.name',
        'data.n',
        'spec.clusterIP',
        'spec.containers[name=c].args',
        'provisioner',
        'value',
      ].map((path) => `replace ${path}`),
    );
    expect((await uids()).filter((uid) => before.includes(uid))).toEqual([]);
    expect((await stack.plan(version(2))).changes).toEqual([]);
  });

  test('an old object is not deleted for a new one that is invalid', async () => {
    const stack = await newStack(cluster);
    await stack.up([{ ...configMap('fixed'), immutable: true }]);
    const error = await failure(stack.up([{ ...configMap('fixed', { 'no spaces': '' }), immutable: true }]));
    expect([error.code, (await stack.read(configMap('fixed'))).data]).toEqual(['rejected', { key: 'value' }]);
  });

  test('a claim is replaced only through replaceOn, and with consent', async () => {
    const stack = await newStack(cluster);
    await stack.up([claim('data')]);
    const changed = () => claim('data', { accessModes: ['ReadWriteMany'] });
    expect((await failure(stack.up([changed()]))).details.at(-1)).toContain('replaceOn');
    const asked = [options(changed(), { replaceOn: ['spec.accessModes'] })];
    expect((await failure(stack.up(asked))).code).toBe('data-loss');
    expect(actions(await stack.up(asked, { allowDataLoss: ['PersistentVolumeClaim/data'] }))).toEqual([
      'replace PersistentVolumeClaim/data',
    ]);
  });

  test('a Deployment switches to Recreate in place, and back', async () => {
    const stack = await newStack(cluster);
    const [rolling, recreating] = [deployment('web'), deployment('web', { strategy: { type: 'Recreate' } })];
    await stack.up([rolling]);
    expect(actions(await stack.up([recreating]))).toEqual(['update Deployment/web']);
    expect((await stack.read(rolling)).spec.strategy).toEqual({ type: 'Recreate' });
    expect((await stack.plan([recreating])).changes).toEqual([]);
    await stack.up([rolling]);
    expect((await stack.read(rolling)).spec.strategy.type).toBe('RollingUpdate');
  });

  test('a renamed Service takes over its node port', async () => {
    const stack = await newStack(cluster);
    await stack.up([service('old', { type: 'NodePort' })]);
    const { ports } = (await stack.read(service('old'))).spec;
    const { changes } = await stack.up([service('new', { type: 'NodePort', ports })]);
    expect(changes[1]).toMatchObject({
      action: 'delete',
      note: expect.stringContaining(`needs the node port ${ports[0].nodePort}`),
    });
    expect((await stack.read(service('new'))).spec.ports).toEqual(ports);
  });

  test('an operator outlives its objects; a finalizer is named and never stripped', async () => {
    const stack = await newStack(cluster, { create: false });
    const group = `${unique('g')}.test`;
    const [operator, instance] = [deployment('operator'), widget(group, 'w')];
    await stack.up([namespace(stack.namespace), definition(group), operator, instance]);
    const setFinalizers = (finalizers) => stack.client.patch(instance, instance.metadata, { metadata: { finalizers } });
    await setFinalizers(['acme.test/cleanup']);

    const error = await failure(stack.down({ timeout: 1500 }));
    expect(error).toMatchObject({
      code: 'not-deleted',
      message: expect.stringContaining('Widget'),
      details: ['the finalizer acme.test/cleanup holds it'],
    });
    expect((await stack.read(operator)).metadata.deletionTimestamp).toBeUndefined();
    expect((await stack.read(instance)).metadata.finalizers).toHaveLength(1);

    await setFinalizers(null);
    await stack.down();
    expect(await stack.read(namespace(stack.namespace))).toBeUndefined();
  });
});
