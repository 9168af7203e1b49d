import { readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, inject, onTestFinished, test } from 'vitest';
import { newStack } from './support/cluster.js';
import { run, typeCheck } from './support/commands.js';
import { folderWith, ROOT } from './support/files.js';
import { installed, npm, pack, repository } from './support/packed.js';
import { installProgram } from './support/tools.js';

const ENTRIES = Object.keys(JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).exports)
  .filter((entry) => !/\*|json$/.test(entry))
  .concat('api/apps/v1', 'apimachinery/apis/meta/v1', 'pulumi/kubernetes/apps/v1')
  .map((entry) => join('kubelathe', entry));

let tarball, project;
beforeAll(async () => {
  tarball = await pack();
  project = await installed(tarball);
  await run(join(project, 'node_modules/.bin/kubelathe'), ['init'], { cwd: project });
});

test('installed from a git URL, the starter compiles and deploys to a sandbox', { timeout: 400_000 }, async () => {
  const cwd = await installed(repository());
  const env = { PATH: [...inject('programFolders'), process.env.PATH].join(':'), KUBELATHE_CACHE: folderWith() };
  const kubelathe = (...args) => run(join(cwd, 'node_modules/.bin/kubelathe'), args, { cwd, env });
  onTestFinished(() => kubelathe('sandbox', 'down'));

  expect(await kubelathe('init')).toMatchObject({ code: 0 });
  expect(await typeCheck(cwd)).toBe('');
  expect(await kubelathe('up', '--sandbox', '--yes')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('ready    Deployment default/web'),
  });
});

test.each([20, 22, 24])('on Node.js %i, every entry point loads, and the starter goes up and down', async (major) => {
  const node = process.version.startsWith(`v${major}.`)
    ? process.execPath
    : await installProgram('node', `nodejs=${major}`);
  const { kubeconfig, namespace } = await newStack();
  const options = { cwd: project, env: { PATH: dirname(node), KUBECONFIG: kubeconfig } };
  const loads = ENTRIES.map((entry) => `await import('${entry}');`).join('');
  expect(await run(node, ['--input-type=module', '-e', `${loads} console.log(process.version)`], options)).toEqual({
    code: 0,
    stdout: expect.stringContaining(`v${major}.`),
    stderr: '',
  });
  for (const words of ['check', 'up --yes', 'plan --exit-code', 'down --yes']) {
    const { code, stderr } = await run(
      node,
      ['node_modules/.bin/kubelathe', ...words.split(' '), '-n', namespace],
      options,
    );
    expect([code, stderr]).toEqual([0, expect.not.stringContaining('Warning')]);
  }
});

test("every entry point's declarations are sound under TypeScript 5 and 7", async () => {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: 'nodenext',
    types: ['node'],
    typeRoots: [join(ROOT, 'node_modules/@types')],
  };
  const imports = ENTRIES.map((entry, index) => `export * as m${index} from '${entry}';`).join('\n');
  const cwd = folderWith({ 'tsconfig.json': { compilerOptions }, 'index.mts': imports });
  symlinkSync(join(project, 'node_modules'), join(cwd, 'node_modules'));
  expect(await typeCheck(cwd)).toBe('');
});

test('with its dependencies, it takes at most 25 MB and 20 packages', async () => {
  const { stdout } = await run('du', ['-sb', 'node_modules'], { cwd: project, env: process.env });
  expect(Number.parseInt(stdout, 10)).toBeLessThanOrEqual(25e6);
  expect((await npm(project, 'ls', '--all', '--parseable')).split('\n').length - 1).toBeLessThanOrEqual(20);
});

test.each([
  ['publint', '--strict'],
  // Of the package's modules there is no CommonJS copy. Every Node.js that it supports can require them.
  ['attw', '--ignore-rules=cjs-resolves-to-esm'],
])('it passes %s', async (tool, flag) => {
  const { code, stdout } = await run(join(ROOT, 'node_modules/.bin', tool), [tarball, flag]);
  expect(code, stdout).toBe(0);
});
