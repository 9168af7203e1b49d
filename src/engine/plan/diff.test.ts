import { expect, test } from 'vitest';
import { managed, ours, updated } from '../../../test/support/managed-fields.js';
import { widget } from '../../../test/support/objects.js';
import { managersOf } from '../model/managed-fields.js';
import { LAST_APPLIED, MEMBER_LABEL } from '../model/names.js';
import { Redactor } from '../session/redactor.js';
import { diffObjects, estimateDiff } from './diff.js';

const MASK = '(secret)';
const withSpec = (spec, more = {}) => ({ ...widget('example.com', 'w', spec), ...more });
const secretWith = (fields) => ({ apiVersion: 'v1', kind: 'Secret', ...fields });
const annotated = (annotations) => ({ metadata: { annotations } });
const redactor = new Redactor();
redactor.addValue('hunter2');
const diff = (before, after, { entries = [], paths = [] } = {}) =>
  diffObjects(before, after, managersOf(managed({}, entries)), { paths, redactor });
const changed = (path, before, after, more = {}) => ({ path, before, after, ...more });
const hidden = (path, before = MASK, after = MASK) => changed(path, before, after, { secret: true });
const [a, b] = [{ name: 'a' }, { name: 'b' }];

test.for([
  ['equal values', { a: [{ b: 1 }], c: [1] }, { a: [{ b: 1 }], c: [1] }, []],
  ['null and absent', { a: null }, {}, []],
  [
    'scalars',
    { a: 1, b: 2 },
    { a: 0, c: 3 },
    [changed('spec.a', 1, 0), { path: 'spec.c', after: 3 }, changed('spec.b', 2)],
  ],
  ['a new mapping', {}, { a: { b: 1 } }, [{ path: 'spec.a.b', after: 1 }]],
  ['a new empty mapping', {}, { emptyDir: {} }, [{ path: 'spec.emptyDir', after: {} }]],
  ['lists of scalars', { args: ['a'] }, { args: ['a', 'b'] }, [changed('spec.args', ['a'], ['a', 'b'])]],
  ['named items', { env: [a, b] }, { env: [b] }, [changed('spec.env[name=a].name', 'a')]],
  ['reordered items', { env: [a, b] }, { env: [b, a] }, [changed('spec.env', [a, b], [b, a])]],
  ['items with one name', { env: [a, a] }, { env: [a, b] }, [changed('spec.env[1].name', 'a', 'b')]],
  ['unnamed items', { rules: [{ x: 1 }] }, { rules: [{ x: 2 }] }, [changed('spec.rules[0].x', 1, 2)]],
  ['a secret within text', { url: 'a' }, { url: 'db://hunter2@h' }, [changed('spec.url', 'a', `db://${MASK}@h`)]],
])('the diff of %s', ([, before, after, expected]) => {
  expect(diff(withSpec(before), withSpec(after))).toEqual(expected);
});

test('what the server changes by itself is no difference, nor is the ApplySet label of a new object', () => {
  expect(diff(withSpec({}, { metadata: { generation: 1 }, status: { a: 1 } }), withSpec({}))).toEqual([]);
  expect(diff(undefined, withSpec({}, { metadata: { labels: { [MEMBER_LABEL]: 'id', app: 'web' } } }))).toEqual([
    { path: 'metadata.labels.app', after: 'web' },
  ]);
});

test.for([
  ['ours', [ours('spec/ports/k:{"port":80}/to')], 'spec.ports[port=80].to', undefined],
  ["another's", [updated('x', 'spec/ports/k:{"port":80}/to')], 'spec.ports[port=80].to', 'x'],
  ['shared', [updated('x', 'spec/ports'), ours('spec/ports')], 'spec.ports[0].to', undefined],
  ["in another's atomic list", [updated('x', 'spec/ports')], 'spec.ports[0].to', 'x'],
])('the path and the manager of a field that is %s', ([, entries, path, manager]) => {
  const [before, after] = [1, 2].map((to) => withSpec({ ports: [{ port: 80, to }] }));
  expect(diff(before, after, { entries })).toEqual([changed(path, 1, 2, { manager })]);
});

test.for([
  ["a Secret's data", (value) => secretWith({ data: { a: value } }), [], hidden('data.a')],
  ["no Secret's type", (type) => secretWith({ type }), [], changed('type', 'old', 'new')],
  [
    "a copy in a Secret's annotation",
    (value) => secretWith(annotated({ a: `{${value}` })),
    [],
    hidden('metadata.annotations.a'),
  ],
  [
    "kubectl's copy of any object",
    (value) => withSpec({}, annotated({ [LAST_APPLIED]: value })),
    [],
    hidden(expect.stringContaining('last-applied')),
  ],
  ['all below a secret path', (value) => withSpec({ a: { b: value } }), [['spec', 'a']], hidden('spec.a.b')],
  [
    'a secret key',
    (value) => withSpec({ a: { hunter2: value } }),
    [['spec', 'a']],
    hidden(expect.stringContaining(MASK)),
  ],
  [
    'only the secret items of a list',
    (value) => withSpec({ args: ['--token', value] }),
    [['spec', 'args', 1]],
    hidden('spec.args', ['--token', MASK], ['--token', MASK]),
  ],
])('a diff hides %s', ([, objectWith, paths, expected]) => {
  expect(diff(objectWith('old'), objectWith('new'), { paths })).toEqual([expected]);
});

test.for([
  ['a default', { a: 1, b: 2 }, { a: 1 }, { a: 1 }, []],
  ['zero values that the server omits', {}, {}, { a: false, b: 0, c: '', d: [] }, []],
  ['a quantity in other units', { limits: { cpu: '500m' } }, {}, { limits: { cpu: 0.5 } }, []],
  ['another quantity', { limits: { cpu: '500m' } }, {}, { limits: { cpu: 1 } }, ['spec.limits.cpu']],
  ['text that only looks like a quantity', { tag: '1.0' }, {}, { tag: '1' }, ['spec.tag']],
  ['a field of ours that is dropped', { a: 1, b: 2 }, { a: 1, b: 2 }, { a: 1 }, ['spec.b']],
])('the estimate without a dry run, for %s', ([, live, owned, desired, expected]) => {
  const changes = estimateDiff(withSpec(live), { spec: owned }, withSpec(desired), [], { paths: [], redactor });
  expect(changes.map(({ path }) => path)).toEqual(expected);
});
