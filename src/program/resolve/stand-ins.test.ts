import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fillTemplate, findTemplate, matchTemplate } from './secret-template.js';
import { differingPaths, outermost, standInFor } from './stand-ins.js';

test.for([
  ['nothing', { a: [1] }, { a: [1] }, []],
  ['a leaf', { a: { b: 1, c: 2 } }, { a: { b: 1, c: 3 } }, [['a', 'c']]],
  ['an argument', { args: ['-t', 'x'] }, { args: ['-t', 'y'] }, [['args', 1]]],
  ['the length of a list', { args: ['x'] }, { args: ['x', 'y'] }, [['args']]],
  ['a key', { data: { x: 1 } }, { data: { y: 1 } }, [['data']]],
  ["an item's name", { env: [{ name: 'x', value: 1 }] }, { env: [{ name: 'y', value: 2 }] }, [['env']]],
  [
    'a part of the metadata',
    { metadata: { name: 'a', labels: {} } },
    { metadata: { name: 'a' } },
    [['metadata', 'labels']],
  ],
])('two forms differ in %s', ([, first, second, paths]) => {
  expect(differingPaths([first, second])).toEqual(paths);
});

test('a path within another is dropped', () => {
  expect(
    outermost([
      ['a', 0, 'b'],
      ['a', 0],
      ['a', 1],
      ['a', 0],
    ]),
  ).toEqual([
    ['a', 0],
    ['a', 1],
  ]);
});

test('a template is found from stand-ins, and gives back the secret that filled it', () => {
  const text = fc.string({ unit: 'grapheme' });
  const property = fc.property(text, text, text, fc.nat(2), (before, secret, after, base64) => {
    const render = (value) =>
      Array.from({ length: base64 }).reduce((each) => Buffer.from(each).toString('base64'), before + value + after);
    const template = findTemplate([render(standInFor('s', 0)), render(standInFor('s', 1))], ['other', 's']);
    expect(fillTemplate(template, () => secret)).toBe(render(secret));
    expect(matchTemplate(template, render(secret)).get('s')).toBe(secret);
  });
  fc.assert(property, { seed: 1 });
});

test('a text that also holds the length of a secret has no template', () => {
  const forms = [0, 1].map((variant) => standInFor('s', variant)).map((value) => `${value.length}:${value}`);
  expect(findTemplate(forms, ['s'])).toBeUndefined();
});
