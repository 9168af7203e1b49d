import { expect, test } from 'vitest';
import { applied, fieldSet, managed, ours, updated } from '../../../test/support/managed-fields.js';
import { isWithinAtomic, leavesOf, managersOf, mergeFieldSets, ownedPart, withoutFields } from './managed-fields.js';

const HTTP = 'spec/ports/k:{"port":80,"protocol":"TCP"}';
const spec = {
  type: 'NodePort',
  selector: { app: 'web' },
  ports: [{ port: 80, nodePort: 30_080 }, { port: 443 }],
  tags: ['a', 'b'],
};

test.for([
  [applied('kubelathe'), true, false],
  [updated('kubelathe'), false, false],
  [updated('kubectl-edit'), false, true],
  [updated('kubectl'), false, true],
  [applied('kubectl'), false, false],
  [updated('kubectl-client-side-apply'), false, false],
])('%o is ours: %s, a hand edit: %s', ([entry, isOurs, isHandEdit]) => {
  expect(managersOf(managed({}, entry))).toMatchObject([{ ours: isOurs, isHandEdit }]);
});

test.for([
  ['nothing without an entry of ours', [applied('helm', 'spec/type')], undefined],
  ['a scalar', [ours('spec/type')], { type: 'NodePort' }],
  ['all of an atomic mapping', [ours('spec/selector')], { selector: { app: 'web' } }],
  ['an empty mapping that another fills', [ours('spec/selector'), updated('x', 'spec/selector/app')], { selector: {} }],
  ['an item by its keys, one of them defaulted', [ours(`${HTTP}/port`)], { ports: [{ port: 80 }] }],
  ['an item of a set', [ours('spec/tags/v:"b"')], { tags: ['b'] }],
  ['no field that the object lacks', [ours('spec/gone')], {}],
])('the owned part holds %s', ([, entries, expected]) => {
  expect(ownedPart(managed({ spec }, entries)).spec).toStrictEqual(expected);
});

test.for([
  ['a field that only it holds', ['spec/type'], [], { type: undefined }],
  ['no field that another holds too', ['spec/type'], ['spec/type'], {}],
  ['a whole item', [`${HTTP}/.`], [], { ports: [{ port: 443 }] }],
  [
    'only its part of a shared item',
    [`${HTTP}/.`, `${HTTP}/nodePort`],
    [`${HTTP}/port`],
    { ports: [{ port: 80 }, { port: 443 }] },
  ],
  ['an item of a set', ['spec/tags/v:"a"'], [], { tags: ['b'] }],
])('a manager that leaves takes along %s', ([, leaving, staying, change]) => {
  const [one, other] = managersOf(managed({}, applied('one', leaving), applied('other', staying)));
  expect(withoutFields({ spec }, [one], [other])).toEqual({ spec: Object.assign({}, spec, change) });
});

test.for([
  [['spec', 'selector', 'app'], true],
  [['spec', 'selector'], false],
  [['spec', 'ports', 0, 'port'], false],
  [['spec', 'tags', 0], false],
])('%j lies within an atomic value: %s', ([path, expected]) => {
  expect(isWithinAtomic(managed({ spec }, ours('spec/selector', `${HTTP}/port`)), path)).toBe(expected);
});

test('the leaves of merged field sets name items by their keys, and leave out sets', () => {
  const merged = mergeFieldSets(fieldSet('spec/type', `${HTTP}/.`), fieldSet(`${HTTP}/port`, 'spec/tags/v:"a"'));
  expect(leavesOf(merged)).toEqual([
    ['spec', 'type'],
    ['spec', 'ports', { port: 80, protocol: 'TCP' }, 'port'],
  ]);
});
