import { expect, test } from 'vitest';
import { layerProblems } from '../scripts/layers.js';

const problemsOf = (files) => layerProblems(new Map(Object.entries(files)));

test.each([
  ['base/a.ts', '../objects/b.js', 'base may not import objects/b.ts'],
  ['cel/a.ts', '../schema/b.js', 'cel may not import schema/b.ts'],
  ['client/a.ts', '../runtime/b.js', 'client may not import runtime/b.ts'],
  ['cli/a.ts', '../../test/b.js', 'cli may not import ../test/b.ts'],
  ['misc/a.ts', './b.js', 'misc is in no layer'],
  ['engine/wait/a.ts', '../apply/b.js', 'wait may not import apply/b.ts'],
  ['engine/operations/a.ts', '../index.js', 'operations may not import index.ts'],
  ['engine/a.ts', './model/b.js', 'a.ts is in no layer'],
  ['cli/a.ts', '../engine/plan/plan.js', 'engine/plan/plan.ts is internal to the engine'],
  ['pulumi/a.ts', '../engine/model/live.js', 'engine/model/live.ts is internal to the engine'],
])('%s may not import %s', (file, specifier, problem) => {
  expect(problemsOf({ [file]: `import { b } from '${specifier}';` })).toEqual([`${file}: ${problem}`]);
});

test.each([
  ['yaml/a.ts', '../objects/b.js'],
  ['sandbox/node/a.ts', '../../runtime/b.js'],
  ['engine/apply/a.ts', '../wait/b.js'],
  ['engine/model/a.ts', '../../client/b.js'],
  ['cli/a.ts', '../engine/index.js'],
  ['cli/a.ts', '../engine/model/results.js'],
  ['cli/a.ts', '../engine/operations/up.js'],
  ['base/a.ts', 'node:fs'],
])('%s may import %s', (file, specifier) => {
  expect(problemsOf({ [file]: `import { b } from '${specifier}';` })).toEqual([]);
});

test.each([
  "import { a } from './a.js';",
  "import type { A } from './a.js';",
  "import './a.js';",
  "export * from './a.js';",
  "const load = () => import('./a.js');",
  "type A = typeof import('./a.js');",
])('a cycle is refused when it closes with %s', (text) => {
  expect(problemsOf({ 'cel/a.ts': "import './b.js';", 'cel/b.ts': "import './c.js';", 'cel/c.ts': text })).toEqual([
    'import cycle: cel/a.ts -> cel/b.ts -> cel/c.ts -> cel/a.ts',
  ]);
});

test('two paths to one file are no cycle, and an import inside a string is no import', () => {
  const files = {
    'cel/a.ts': "import './b.js'; import './c.js';",
    'cel/b.ts': "import './c.js';",
    'cel/c.ts': "const code = `import './a.js';`;",
  };
  expect(problemsOf(files)).toEqual([]);
});

test.each(['console.log(1);', "process.stderr.write('');", 'process.exit(1);'])('only cli may call %s', (text) => {
  expect(problemsOf({ 'cli/a.ts': text, 'cel/a.ts': text })).toEqual(['cel/a.ts: only cli prints or exits']);
});
