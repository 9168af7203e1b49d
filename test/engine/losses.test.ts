import { describe, expect, test } from 'vitest';
import { connect } from '../../src/client/client.js';
import { StatefulSet } from '../../src/generated/api/apps/v1.js';
import { options } from '../../src/index.js';
import { actions, failure, newStack, unique } from '../support/cluster.js';
import { claim, configMap, definition, namespace, podTemplate, workload } from '../support/objects.js';
import { startProxy } from '../support/proxy.js';

const base = configMap('base');
const inside = (object, space) => ({ ...object, metadata: { ...object.metadata, namespace: space.metadata.name } });
const ownedBy = (object, { apiVersion, kind, metadata: { name, uid } }) => ({
  ...object,
  metadata: { ...object.metadata, ownerReferences: [{ apiVersion, kind, name, uid }] },
});
const database = (policy, spec = {}) =>
  workload('StatefulSet', 'db', {
    serviceName: 'db',
    replicas: 2,
    volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim('x').spec }],
    persistentVolumeClaimRetentionPolicy: policy,
    ...spec,
  });

describe.concurrent('what cannot be listed counts as lost', () => {
  /** The details of the refusal of a `down` for which discovery of one API version fails. */
  async function downWithout(path, stack, onTestFinished) {
    const intercept = ({ url }) => (url === path ? 503 : undefined);
    const proxy = await startProxy(stack.kubeconfig, { intercept, onTestFinished });
    const error = await failure(stack.down({ client: connect({ kubeconfig: proxy.kubeconfig, env: {} }) }));
    expect([error.code, proxy.requests.some(intercept)]).toEqual(['data-loss', true]);
    return error.details;
  }

  test('in a Namespace', async ({ onTestFinished }) => {
    const stack = await newStack('bare');
    await stack.up([namespace(unique('ns'))]);
    expect(await downWithout('/apis/apps/v1', stack, onTestFinished)).toEqual([expect.stringContaining('apps/v1')]);
  });

  test('between an object and a PVC', async ({ onTestFinished }) => {
    const stack = await newStack('bare');
    await stack.up([base]);
    const set = await stack.client.create(ownedBy(database({}), await stack.read(base)));
    await stack.client.create(ownedBy(claim('data'), set));
    expect(await downWithout('/apis/apps/v1', stack, onTestFinished)).toEqual([expect.stringContaining('apps/v1')]);
  });

  test('under a CRD that serves no version', async () => {
    const stack = await newStack('bare');
    await stack.up([definition(`${unique('g')}.test`, { versions: [{ name: 'v1', served: false }] })]);
    expect((await failure(stack.down())).details).toEqual([expect.stringContaining('cannot be listed: widgets.')]);
  });
});

test('a PVC is found behind a cluster-scoped owner, and so are the contents of an owned Namespace', async () => {
  const stack = await newStack('bare');
  const role = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', metadata: { name: unique('r') } };
  await stack.up([role]);
  const owner = await stack.read(role);
  await stack.client.create(ownedBy(claim('far'), await stack.client.create(ownedBy(configMap('link'), owner))));
  const space = await stack.client.create(ownedBy(namespace(unique('ns')), owner));
  await stack.client.create(inside(configMap('tenant'), space));
  expect((await failure(stack.down())).details.toSorted()).toEqual([
    expect.stringContaining('tenant'),
    expect.stringContaining('far'),
  ]);
});

describe.concurrent.for([
  ['down', (stack, consent) => stack.down(consent)],
  ['up', (stack, consent) => stack.up([configMap('other')], consent)],
])('%s looks again before it deletes', ([, remove]) => {
  const arriving = (stack, object) => ({
    allowDataLoss: true,
    confirm: async (_plan, losses) => losses.length === 0 && Boolean(await stack.client.create(await object())),
  });

  test('a Namespace', async () => {
    const stack = await newStack('bare');
    const space = namespace(unique('ns'));
    await stack.up([space]);
    const error = await failure(
      remove(
        stack,
        arriving(stack, () => inside(claim('late'), space)),
      ),
    );
    expect([error.code, error.details]).toEqual(['data-loss', [expect.stringContaining('late')]]);
    expect((await stack.read(space)).metadata.deletionTimestamp).toBeUndefined();
  });

  test('an owner', async () => {
    const stack = await newStack('bare');
    await stack.up([base]);
    const late = async () => ownedBy(claim('late'), await stack.read(base));
    expect((await failure(remove(stack, arriving(stack, late)))).code).toBe('data-loss');
    expect(await stack.read(base)).toBeDefined();
  });
});

test("another stack's protect stops a deletion and an adoption", async () => {
  const stack = await newStack('bare');
  const space = namespace(unique('ns'));
  const data = () => inside(configMap('data'), space);
  await stack.up([space]);
  await stack.up([options(data(), { protect: true })], { stack: 'db' });
  const reason = [expect.stringContaining(`has the option protect in the stack ${stack.namespace}/db`)];
  for (const attempt of [stack.down({ allowDataLoss: true }), stack.plan([space, data()], { adopt: true })].map(
    failure,
  ))
    expect(await attempt).toMatchObject({ code: 'protected', details: reason });
  const protectedHere = [space, options(data(), { protect: true })];
  expect(actions(await stack.plan(protectedHere, { adopt: true }))).toEqual(['adopt ConfigMap/data']);
});

describe.concurrent('whenScaled: Delete loses PVCs', () => {
  const deletes = { whenScaled: 'Delete' };
  const lost = async (stack, objects, more = {}) =>
    (await stack.plan(objects, more)).losses.map(({ object }) => object.name);
  const stray = {
    apiVersion: 'v1',
    kind: 'Pod',
    ...podTemplate('db'),
    metadata: { name: 'db-5', labels: { app: 'db' } },
  };
  async function deployed(objects) {
    const stack = await newStack('bare');
    await stack.up(objects, { wait: false });
    return stack;
  }

  test('if the first ordinal moves, or replicas is dropped', async () => {
    const stack = await deployed([database(deletes)]);
    for (const readOnly of [false, true]) {
      expect(await lost(stack, [database(deletes, { ordinals: { start: 1 } })], { readOnly })).toEqual(['data-db-0']);
      expect(await lost(stack, [database(deletes, { replicas: undefined })], { readOnly })).toEqual(['data-db-1']);
      expect(await lost(stack, [database({ whenScaled: 'Retain' }, { replicas: 1 })], { readOnly })).toEqual([]);
    }
  });

  test('if it comes into force while a pod is outside the range', async () => {
    const stack = await deployed([base, { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default' } }]);
    await stack.client.create(stray);
    expect(await lost(stack, [database(deletes)])).toEqual(['data-db-5']);
    await stack.up([database({})], { wait: false });
    expect(await lost(stack, [database(deletes)])).toEqual(['data-db-5']);
  });

  test('if an autoscaler is given a lower maximum', async () => {
    const stack = await deployed([database(deletes)]);
    const spec = { maxReplicas: 1, scaleTargetRef: { apiVersion: 'apps/v1', kind: 'StatefulSet', name: 'db' } };
    const autoscaler = {
      apiVersion: 'autoscaling/v2',
      kind: 'HorizontalPodAutoscaler',
      metadata: { name: 'db' },
      spec,
    };
    expect(await lost(stack, [database(deletes), autoscaler])).toEqual(['data-db-1']);
  });

  test('if a patch that scaled it up is withdrawn', async () => {
    const stack = await newStack('bare');
    await stack.client.create(database(deletes));
    const patch = StatefulSet.patch({ metadata: { name: 'db' }, spec: { replicas: 3 } });
    await stack.up([patch], { wait: false, forceConflicts: true });
    expect(await lost(stack, [base])).toEqual(['data-db-2']);
  });

  test('if somebody scales it up between the plan and the write', async () => {
    const stack = await deployed([database(deletes)]);
    const confirm = async (_plan, losses) =>
      losses.length === 0 && Boolean(await stack.kubectl('scale statefulset db --replicas=3'));
    const error = await failure(stack.up([database(deletes, { minReadySeconds: 1 })], { wait: false, confirm }));
    expect([error.details, (await stack.read(database())).spec.replicas]).toEqual([
      [expect.stringContaining('data-db-2')],
      3,
    ]);
  });
});
