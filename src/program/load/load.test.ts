import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { kubelathe } from '../../../test/support/commands.js';
import { folderWith } from '../../../test/support/files.js';
import { configMap } from '../../../test/support/objects.js';

// Programs are loaded through the command, so that it is Node.js that runs them and not the test runner.
async function render(files, args = [], input = '') {
  const cwd = folderWith(files);
  const result = await kubelathe(['render', '-o', 'json', ...args], { cwd, input });
  const items = result.code === 0 ? JSON.parse(result.stdout).items : [];
  return { ...result, cwd, items, names: items.map(({ metadata }) => metadata.name) };
}

const IMPORT = "import { ConfigMap } from 'kubelathe/api/core/v1';\n";
const cm = (name) => JSON.stringify(configMap(name));
const yaml = (name) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n`;

describe.concurrent('programs', () => {
  test.each([
    [
      'index.ts',
      `${IMPORT}enum Name { A = 'a' }\nexport default await Promise.resolve(ConfigMap({ metadata: { name: Name.A } }));`,
    ],
    ['index.mjs', `#!/usr/bin/env node\nexport default ${cm('a')};`],
    [
      'index.cjs',
      "const { ConfigMap } = require('kubelathe/api/core/v1');\nmodule.exports = [ConfigMap({ metadata: { name: 'a' } })];",
    ],
    [
      'index.cts',
      `import path = require('node:path');\nexport = { ...${cm('b')}, metadata: { name: path.basename('/x/a') } };`,
    ],
    ['index.js', `Object.defineProperty(exports, '__esModule', { value: true });\nexports.default = ${cm('a')};`],
    ['index.mts', `setInterval(() => {}, 1000);\nconsole.log('not a manifest');\nexport default ${cm('a')};`],
  ])('%s', async (file, source) => {
    expect(await render({ [file]: source })).toMatchObject({ code: 0, names: ['a'] });
  });

  test('many files, each with its own place, through aliases, JSON and packages', async () => {
    const { items, cwd } = await render({
      'tsconfig.json': { compilerOptions: { paths: { '@lib/*': ['./lib/*'] } } },
      'index.ts': `${IMPORT}import { url, type Unused } from '@lib/url.js';
        import { folder } from './lib/old/folder';
        import settings from './settings.json';
        import { dynamic } from 'common';
        import modern from 'modern';
        const { late } = await import('./lib/late.js');
        export default ConfigMap({ metadata: { name: 'a' }, data: { url, folder, own: __filename, ...settings, dynamic, modern, late } });`,
      'lib/url.ts': 'export type Unused = 1; export const url: string = import.meta.url;',
      'lib/late.ts': "export const late = 'late';",
      'lib/old/folder.js': 'exports.folder = __dirname;',
      'settings.json': { from: 'json' },
      'node_modules/common/index.js': "for (const name of ['dynamic']) exports[name] = __dirname;",
      'node_modules/modern/package.json': { type: 'module', exports: { import: './main.js' } },
      'node_modules/modern/main.js': "export default await 'modern';",
    });
    expect(items[0].data).toEqual({
      url: `file://${cwd}/lib/url.ts`,
      folder: join(cwd, 'lib/old'),
      own: join(cwd, 'index.ts'),
      from: 'json',
      dynamic: join(cwd, 'node_modules/common'),
      modern: 'modern',
      late: 'late',
    });
  });

  test('text that looks like an import statement stays text, and a package keeps its live bindings', async () => {
    const text = 'import a from "b";\nimport c;';
    const { items } = await render({
      'index.ts': `import { count, add } from 'counter';\n/*! licence\n${text}\n*/\nadd();
        export default { ...${cm('a')}, data: { text: \`\n${text}\n\${count}\`, raw: String.raw\`\\d\n${text}\n\` } };`,
      'node_modules/counter/package.json': { type: 'module' },
      'node_modules/counter/index.js': 'export let count = 0; export const add = () => count++;',
    });
    expect(items[0].data).toEqual({ text: `\n${text}\n1`, raw: `\\d\n${text}\n` });
  });

  test('every form of export, and exact repeats once', async () => {
    const source = `export default async () => [${cm('a')}, false, null, [[undefined, Promise.resolve(${cm('b')})]],
      { apiVersion: 'v1', kind: 'List', items: [${cm('c')}] }, { toJSON: () => [${cm('d')}] }, ${cm('a')}];`;
    expect((await render({ 'index.ts': source })).names).toEqual(['a', 'b', 'c', 'd']);
  });

  test('a function gets the stack, the namespace and the config', async () => {
    const files = {
      'index.ts': `import { stack } from 'kubelathe';
        export default stack({ name: 'shop', namespace: 'sales', objects: (context) => ({ ...${cm('a')}, context }) });`,
      'values.yaml': 'db: {host: h, port: 1}\ntag: old',
    };
    const { items } = await render(files, [
      '--config',
      'values.yaml',
      '--set',
      'db.port=2',
      '--set',
      'tag=1.10',
      '--set',
      'on=true',
      '--set',
      'q=a=b',
    ]);
    expect(items[0].context).toEqual({
      stack: 'shop',
      namespace: 'sales',
      config: { db: { host: 'h', port: 2 }, tag: '1.10', on: true, q: 'a=b' },
    });
  });
});

describe.concurrent('manifests', () => {
  test('a folder gives every manifest below it, and says what it skipped', async () => {
    const result = await render({
      'b/two.YML': `${yaml('b')}---\n${yaml('c')}`,
      'a.json': { apiVersion: 'v1', kind: 'ConfigMapList', items: [{ metadata: { name: 'a' } }] },
      'package.json': { name: 'x' },
      'tsconfig.json': '{ // comment\n "a": 1, }',
      '.github/ci.yaml': yaml('hidden'),
      'node_modules/x/y.yaml': yaml('installed'),
    });
    expect(result.names).toEqual(['a', 'b', 'c']);
    expect(result.stderr).toMatch(/skipped package\.json.*\nskipped tsconfig\.json/);
  });

  test('stdin, files and programs together', async () => {
    expect(
      (await render({ 'p.ts': `export default ${cm('p')}`, plain: yaml('f') }, ['-', 'p.ts', 'plain'], yaml('s')))
        .names,
    ).toEqual(['s', 'p', 'f']);
  });
});

describe.concurrent('mistakes get a short error that says where', () => {
  test.each([
    [
      {
        'index.ts': "import { f } from './é lib/f';\nexport default f();",
        'é lib/f.ts': "type T = 1;\n\nexport function f() {\n  throw new Error('boom');\n}",
      },
      /é lib\/f\.ts:4:9: .*boom\n {2}called from index\.ts:2:16/,
    ],
    [
      { 'index.ts': 'export default () => { __dirname; return (null as any).x; };' },
      /index\.ts:1:56: the program threw TypeError/,
    ],
    [{ 'index.ts': "\nawait Promise.reject('text');" }, /index\.ts: .*text/],
    [{ 'index.ts': '\nconst = 1;' }, /index\.ts:2:7: Expected identifier/],
    [
      { 'index.ts': "\nimport x from './absent';\nexport default x;" },
      /index\.ts:2:15: Could not resolve "\.\/absent"/,
    ],
    [
      { 'index.ts': "import { X } from 'kubelathe/api/aps/v1';\nexport default X;" },
      /index\.ts:1:19: kubelathe has no module/,
    ],
    [
      { 'index.ts': "\nimport { Deploymnt } from 'kubelathe/api/apps/v1';\nexport default Deploymnt({});" },
      /index\.ts:2:10: kubelathe\/api\/apps\/v1 exports no value named Deploymnt/,
    ],
    [{ 'index.ts': 'export const objects = [];' }, /index\.ts: the program exports nothing/],
    [{ 'index.js': '' }, /exports nothing/],
    [{ 'index.ts': 'export default [];' }, /there is no object/],
    [{ 'index.ts': 'export default new Promise(() => {});' }, /never settles/],
    [
      { 'index.ts': "export default (async () => {\n  await 0;\n  throw new Error('late');\n})();" },
      /index\.ts:3:9: .*late/,
    ],
    [{ 'index.ts': 'process.exit(0);' }, /ended before the command was done/],
    [{ 'index.ts': "export default ['text'];" }, /expected a Kubernetes object, but found a string/],
    [
      { 'index.ts': `${IMPORT}export default ConfigMap({ metadata: { name: 'a' }, data: { n: 0 / 0 } });` },
      /index\.ts:2:16: ConfigMap a: data\.n is NaN/,
    ],
    [{ 'index.ts': `const a = ${cm('a')}; a.data.self = a; export default a;` }, /contains itself/],
    [
      {
        'index.ts': `${IMPORT}const a = ConfigMap({ metadata: { name: 'a' } });\nexport default [a, ConfigMap({ ...a, data: {} })];`,
      },
      /index\.ts:3:20: ConfigMap a is declared twice.*\n {2}first declared at index\.ts:2:11/,
    ],
    [
      { 'a.yaml': yaml('a'), 'b.yaml': `${yaml('b')}---\n${yaml('a')}data: {}` },
      /b\.yaml:6: ConfigMap a is declared twice.*\n.*a\.yaml:1/,
    ],
    [{ 'a.yaml': yaml('a'), 'b.yaml': `${yaml('b')} data: [` }, /b\.yaml:5:\d+: invalid YAML/],
    [{ 'a.yaml': 'apiVersion: v1\nmetadata: {name: a}' }, /a\.yaml:1: .*no kind/],
    [{ 'a.yaml': yaml('0123') }, /metadata\.name is not a string/],
    [{ 'base/kustomization.yaml': 'resources: []' }, /another tool/],
    [{ 'Chart.yaml': 'name: a' }, /with helm\(\)/],
    [{}, /no index\.ts/],
  ])('%# %j', async (files, message) => {
    const { code, stdout, stderr } = await render(files);
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect([code, stdout]).toEqual([2, '']);
  });
});
