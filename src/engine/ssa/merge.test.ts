import { expect, test } from 'vitest';
import { managed, ours, updated } from '../../../test/support/managed-fields.js';
import { widget } from '../../../test/support/objects.js';
import { mergeLocally, mergePatch } from './merge.js';

const withSpec = (spec) => widget('example.com', 'w', spec);
const item = (name) => `spec/list/k:{"name":"${name}"}/name`;
const list = (names) => ({ list: names.split('').map((name) => ({ name })) });

test.for([
  ['sets and adds fields', { a: 1 }, [ours('spec/a')], { a: 2, b: 3 }, { a: 2, b: 3 }],
  ['removes a field that only we own', { a: 1, b: 2 }, [ours('spec/a', 'spec/b')], { a: 1 }, { a: 1 }],
  ['keeps a field that is shared', { a: 1 }, [ours('spec/a'), updated('x', 'spec/a')], {}, { a: 1 }],
  ['keeps a default, which nobody owns', { a: 1, b: 2 }, [ours('spec/a')], { a: 1 }, { a: 1, b: 2 }],
  ['replaces an atomic mapping', { map: { a: 1 } }, [updated('x', 'spec/map')], { map: { b: 2 } }, { map: { b: 2 } }],
  ['replaces an atomic list', { args: ['a', 'b'] }, [ours('spec/args')], { args: ['c'] }, { args: ['c'] }],
  ['replaces a value of another type', { a: { b: 1 } }, [ours('spec/a/b')], { a: 1 }, { a: 1 }],
  ['removes our item of a keyed list', list('ab'), [ours(item('a'), item('b'))], list('b'), list('b')],
  [
    "orders our items, and leaves another's in place",
    list('axb'),
    [ours(item('a'), item('b')), updated('x', item('x'))],
    list('ba'),
    list('bxa'),
  ],
  [
    'merges a set',
    { set: ['a', 'x'] },
    [ours('spec/set/v:"a"'), updated('x', 'spec/set/v:"x"')],
    { set: ['b'] },
    { set: ['b', 'x'] },
  ],
])('a local merge %s', ([, live, entries, desired, expected]) => {
  expect(mergeLocally(managed(withSpec(live), entries), withSpec(desired)).spec).toStrictEqual(expected);
});

test.for([
  [{ a: { b: [1] } }, { a: { b: [1] } }, {}],
  [{ a: 1, b: 2 }, { b: 3 }, { a: null, b: 3 }],
  [{ a: { b: 1, c: 1 } }, { a: { b: 1, c: 0 } }, { a: { c: 0 } }],
  [{ a: [1, 2] }, { a: [1] }, { a: [1] }],
  [{}, { a: {} }, { a: {} }],
])('the merge patch from %j to %j is %j', ([before, after, expected]) => {
  expect(mergePatch(before, after)).toStrictEqual(expected);
});
