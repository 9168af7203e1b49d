import { expect, test } from 'vitest';
import { Secret } from '../../src/generated/api/core/v1.js';
import { hashed, stack as named, options, secret } from '../../src/index.js';
import { actions, failure, newStack, unique } from '../support/cluster.js';
import { fileWith } from '../support/files.js';
import {
  claim,
  configMap,
  definition,
  deployment,
  namespace,
  secret as secretObject,
  widget,
} from '../support/objects.js';

const neverReady = () => options(configMap('never'), { wait: () => false, timeout: '1s' });

test('a rollback is a new revision with the old objects and outputs, and with the secrets of today', async () => {
  const stack = await newStack('bare');
  const version = (n) => {
    const password = secret.file(fileWith('password', `password-${n}`));
    const container = {
      image: `app:${n}`,
      env: [{ name: 'P', value: password }],
      envFrom: [{ secretRef: { name: 's' } }],
    };
    const objects = [
      configMap(`only-${n}`),
      hashed(secretObject('s', { password })),
      options(deployment('web', { container }), { wait: false }),
    ];
    return named({ name: 'app', objects, outputs: { n, password } });
  };
  await stack.up(version(1));
  await stack.up(version(2));
  const { changes } = await stack.rollback();
  expect(actions({ changes })).toEqual(['create ConfigMap/only-1', 'delete ConfigMap/only-2', 'update Deployment/web']);
  expect(changes[1].fields).toEqual([
    { path: 'spec.template.spec.containers[name=main].image', before: 'app:2', after: 'app:1' },
  ]);
  expect([await stack.output('n'), await stack.output('password')]).toEqual([1, 'password-2']);
  expect(await stack.history()).toEqual(['1 succeeded', '2 succeeded', '3 succeeded']);
  expect((await failure(stack.rollback({ revision: 9 }))).code).toBe('no-such-revision');
});

test('ten revisions are kept, and undoing drift makes none', async () => {
  const stack = await newStack('bare');
  for (let n = 1; n <= 12; n++) await stack.up([configMap('c', { n: `${n}` })]);
  await stack.kubectl('delete configmap c');
  await stack.up([configMap('c', { n: '12' })]);
  expect(await stack.history()).toEqual([3, 4, 5, 6, 7, 8, 9, 10, 11, 12].map((n) => `${n} succeeded`));
  expect(await stack.client.list(Secret)).toHaveLength(11);
  await stack.rollback({ revision: 3 });
  expect((await stack.read(configMap('c'))).data).toEqual({ n: '3' });
});

test('an atomic run that fails returns to the last success, and still fails', async () => {
  const stack = await newStack('bare');
  await stack.up([configMap('c', { n: '1' })]);
  const error = await failure(stack.up([configMap('c', { n: '2' }), neverReady()], { atomic: true }));
  expect([error.code, error.details]).toEqual(['not-ready', ['The stack was rolled back to revision 1.']]);
  expect([(await stack.read(configMap('c'))).data, await stack.read(neverReady())]).toEqual([{ n: '1' }, undefined]);
  expect(await stack.history()).toEqual(['1 succeeded', '2 failed', '3 succeeded']);
});

test('a first atomic run that fails removes what it created, and gives back what it adopted', async () => {
  const stack = await newStack('bare');
  await stack.kubectl('create -f -', configMap('theirs'));
  await failure(stack.up([configMap('theirs'), neverReady()], { atomic: true, adopt: true }));
  expect([(await stack.read(configMap('theirs'))).metadata.labels, await stack.read(neverReady())]).toEqual([
    undefined,
    undefined,
  ]);
  expect(await stack.history()).toEqual(['1 failed']);
});

test.for([true, false])('an atomic run gives back what an earlier run adopted (good revision: %s)', async (good) => {
  const stack = await newStack('bare');
  await stack.kubectl('create -f -', configMap('theirs'));
  const { uid } = (await stack.read(configMap('theirs'))).metadata;
  if (good) await stack.up([configMap('base')]);
  const program = [configMap('base'), configMap('theirs'), configMap('new'), neverReady()];
  await failure(stack.up(program, { adopt: true }));
  await failure(stack.up(program, { adopt: true, atomic: true }));
  const [base, theirs, created] = await Promise.all(program.map(stack.read));
  expect([base !== undefined, theirs.metadata.uid, theirs.metadata.labels, created]).toEqual([
    good,
    uid,
    undefined,
    undefined,
  ]);
});

test('a rollback to a revision before an adoption releases the object', async () => {
  const stack = await newStack('bare');
  await stack.kubectl('create -f -', configMap('theirs'));
  await stack.up([configMap('base')]);
  await stack.up([configMap('base'), configMap('theirs')], { adopt: true });
  await stack.up([configMap('base'), configMap('theirs'), configMap('new')]);
  expect(actions(await stack.rollback({ revision: 1 }))).toEqual(['delete ConfigMap/new', 'release ConfigMap/theirs']);
});

test('a rollback to a failed revision releases an adopted object that the revision had dropped', async () => {
  const stack = await newStack('bare');
  await stack.kubectl('create -f -', configMap('theirs'));
  await stack.up([configMap('base'), configMap('theirs')], { adopt: true });
  await failure(stack.up([configMap('base'), neverReady()]));
  expect(actions(await stack.rollback({ revision: 2 }))).toEqual(['release ConfigMap/theirs']);
});

test.for([undefined, true])('an atomic run deletes its new PVC only with consent (%s)', async (allowDataLoss) => {
  const stack = await newStack();
  await stack.up([configMap('c', { n: '1' })]);
  const program = [configMap('c', { n: '2' }), claim('data'), neverReady()];
  const { details } = await failure(stack.up(program, { atomic: true, allowDataLoss }));
  const [restored, volume, never] = await Promise.all(program.map(stack.read));
  expect([restored.data, never, volume !== undefined]).toEqual([{ n: '1' }, undefined, !allowDataLoss]);
  expect(details.join(' ')).toMatch(
    allowDataLoss
      ? /^The stack was rolled back to revision 1\.$/
      : /incomplete.*PersistentVolumeClaim.*data.*needs consent/,
  );
  expect((await stack.history()).at(-1)).toBe(allowDataLoss ? '3 succeeded' : '3 failed');
});

test('an atomic run leaves a new Namespace that somebody has begun to use, whatever its flags', async () => {
  const stack = await newStack();
  const space = unique('ns');
  const theirs = configMap('theirs', {}, { namespace: space });
  let intrusion;
  const onEvent = ({ phase, object }) => {
    if (phase === 'created' && object.kind === 'Namespace') intrusion = stack.client.create(theirs);
  };
  const { details } = await failure(
    stack.up([namespace(space), neverReady()], { atomic: true, allowDataLoss: true, onEvent }),
  );
  expect((await stack.read(theirs)).metadata.uid).toBe((await intrusion).metadata.uid);
  expect([details[0], await stack.read(neverReady())]).toEqual([expect.stringContaining('incomplete'), undefined]);
});

test('an atomic run restores the other objects if the server refuses to take one back', async () => {
  const stack = await newStack('bare');
  const group = `${unique('g')}.test`;
  const size = { type: 'integer', 'x-kubernetes-validations': [{ rule: 'self >= oldSelf', message: 'only grows' }] };
  const version = (n) => [
    definition(group, { properties: { size } }),
    widget(group, 'w', { size: n }),
    configMap('c', { n: `${n}` }),
  ];
  await stack.up(version(1));
  const { details } = await failure(stack.up([version(2), neverReady()], { atomic: true }));
  expect(details).toEqual([expect.stringContaining('incomplete'), expect.stringMatching(/Widget.*only grows/)]);
  expect((await stack.read(configMap('c'))).data).toEqual({ n: '1' });
  // The incomplete revision records the Widget as it stayed, so returning to it deletes nothing.
  expect(actions(await stack.rollback({ revision: 3 }))).toEqual([]);
});

test('an atomic run gives an adopted object its earlier content and managers, and keeps no copy', async () => {
  const stack = await newStack('bare');
  const theirs = [
    secretObject('s', { a: 'theirs', b: 'theirs' }),
    deployment('web', { strategy: { type: 'Recreate' } }),
  ];
  for (const object of theirs) await stack.kubectl('apply -f -', object);
  await stack.kubectl('annotate secret s note=by-hand');
  const facts = async () =>
    (await Promise.all(theirs.map(stack.read))).map(({ metadata, ...rest }) => {
      const { resourceVersion: _, generation: __, managedFields, ...kept } = metadata;
      return [rest, kept, managedFields.toSorted((a, b) => a.manager.localeCompare(b.manager))];
    });
  const before = await facts();
  const ours = [
    { ...secretObject('s', { a: 'ours', c: 'ours' }), metadata: { name: 's', annotations: { note: 'ours' } } },
    options(deployment('web', { container: { image: 'app:2' } }), { wait: false }),
  ];
  const { details } = await failure(stack.up([ours, neverReady()], { atomic: true, adopt: true }));
  expect([details, await facts()]).toEqual([[expect.stringContaining('was removed')], before]);
  expect((await stack.client.list(Secret)).filter(({ metadata }) => metadata.name.endsWith('-adopted'))).toEqual([]);
});
