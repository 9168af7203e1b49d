import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matchesWildcard } from '../base/text.js';
import { derive, outputOf, stack, text, workspace } from '../index.js';
import { Placements } from './placements.js';
import { programOf, stacksNeededBy } from './program.js';

const environments = {
  'prod-us': { cluster: 'us', after: ['canary'] },
  'prod-eu': { cluster: 'eu', after: ['canary'] },
  canary: { cluster: 'eu', after: ['staging'] },
  staging: { cluster: 'test' },
};
const everywhere = Object.fromEntries(Object.keys(environments).map((env) => [env, { namespace: `shop-${env}` }]));
const platform = stack({ name: 'platform', objects: [] });
const db = stack({ name: 'db', environments: { staging: {}, 'prod-eu': {} }, objects: [] });
const shop = stack({ name: 'shop', environments: everywhere, needs: [platform], objects: [] });

const placed = (options, changes = {}) =>
  new Placements(
    programOf(workspace({ name: 'acme', environments, stacks: [platform, db, shop], ...changes })),
    options,
  );
const nameOf = (placement) => (typeof placement === 'string' ? placement : `${placement.env}/${placement.stack}`);

test.each([
  [{ env: 'staging' }, 'staging/platform staging/db staging/shop'],
  [{ env: ['prod-*', 'canary'], only: ['sh*'] }, 'canary/shop prod-us/shop prod-eu/shop'],
  [{ env: '*', stack: 'db' }, 'staging/db prod-eu/db'],
])('%j chooses %s', (options, names) => {
  expect(placed(options).chosen.map(nameOf).join(' ')).toBe(names);
});

test('an environment comes after those before it, also by way of one that is not chosen', () => {
  expect([...placed({ env: ['staging', 'prod-us'] }).before('prod-us')]).toEqual(['canary', 'staging']);
});

test("a stack with no environments is given its cluster's first, whichever is chosen", () => {
  expect(placed({ env: 'prod-eu' }).chosen[0]).toMatchObject({
    env: 'prod-eu',
    options: { env: 'canary' },
    cluster: 'eu',
  });
});

test.each([
  ['staging', { stack: 'db' }, 'staging/db'],
  ['canary', { stack: 'db' }, 'prod-eu/db'],
  ['prod-us', { stack: 'db' }, 'nowhere'],
  ['prod-eu', { stack: 'platform' }, 'prod-eu/platform'],
  ['staging', { stack: 'theirs' }, 'outside'],
  ['staging', { stack: 'shop', namespace: 'elsewhere' }, 'outside'],
])('in %s, %j means %s', (env, reference, found) => {
  const placements = placed({ env, only: ['shop'] });
  expect(nameOf(placements.find(placements.chosen[0], reference))).toBe(found);
});

test.each([
  [{}, {}, 'none was chosen'],
  [{ env: ['staging', 'qa-*'] }, {}, 'no environment "qa-*"'],
  [{ env: 'canary', only: ['db'] }, {}, 'the chosen environments have no stack "db"'],
  [{ env: 'canary', only: ['dv'] }, {}, 'the program has no stack "dv"'],
  [{ env: 'canary', namespace: 'other' }, {}, 'belongs in the namespace shop-canary'],
  [{ env: 'canary' }, { environments: { canary: { after: ['stagign'] } } }, '"stagign", which is no environment'],
  [{}, { name: 'Acme Inc' }, 'cannot be the name of a workspace'],
  [{}, { stacks: [] }, 'has no stack'],
  [{}, { stacks: [db, { ...db }] }, 'two stacks named db'],
  [{}, { stacks: [db, undefined] }, 'the stacks of the workspace acme must be'],
  [{}, { stacks: [stack({ name: 'a', needs: [undefined], objects: [] })] }, 'the needs of the stack a must be'],
])('%j is refused: %#', (options, changes, message) => {
  expect(() => placed(options, changes)).toThrow(message);
});

test('a cycle of environments is refused with its path', () => {
  const cyclic = { ...environments, staging: { after: ['prod-us'] } };
  expect(() => placed({ env: 'staging' }, { environments: cyclic })).toThrow(
    expect.objectContaining({ code: 'dependency-cycle', details: ['prod-us → canary → staging → prod-us'] }),
  );
});

test('the stacks that a program reads are found in objects, derives and outputs', async () => {
  const read = (name) => outputOf({ stack: name }, 'x');
  const objects = [
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'c' }, data: { a: text`${outputOf(db, 'x').y}` } },
    derive({ values: [read('chart')] }, () => []),
  ];
  const program = programOf(stack({ name: 'a', needs: [platform], objects, outputs: { b: read('passed-on') } }));
  const needed = stacksNeededBy(program, await program.declare({}, { namespace: 'default' }));
  expect(needed.map((each) => each.stack).toSorted()).toEqual(['chart', 'db', 'passed-on', 'platform']);
});

test('a wildcard matches as a regular expression would', () => {
  const word = (...letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 6 });
  fc.assert(
    fc.property(word('a', '.', '*'), word('a', '.'), (pattern, given) => {
      const expression = new RegExp(`^${pattern.replaceAll('.', '[.]').replaceAll('*', '.*')}$`);
      expect(matchesWildcard(pattern, given)).toBe(expression.test(given));
    }),
    { seed: 1, numRuns: 2000 },
  );
});
