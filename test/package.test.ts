import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, onTestFinished, test } from 'vitest';
import { run, typeCheck } from './support/commands.js';
import { folderWith, ROOT } from './support/files.js';

async function npm(cwd, ...args) {
  const result = await run('npm', args, { cwd, env: process.env });
  expect(result).toMatchObject({ code: 0 });
  return result.stdout.trim();
}

/** A repository of the working tree's files. Packing builds, and must not do so under the other tests' feet. */
function repository() {
  const folder = folderWith();
  const git = (cwd, ...args) => execFileSync('git', args, { cwd, encoding: 'utf8' });
  for (const file of git(ROOT, 'ls-files', '-co', '--exclude-standard').trim().split('\n')) {
    if (existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(folder, file));
  }
  git(folder, 'init', '-q');
  git(folder, 'add', '.');
  git(folder, '-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'snapshot');
  return `git+file://${folder}`;
}

test.each([
  ['a git URL', async () => repository()],
  [
    'a tarball',
    async (folder) => join(folder, await npm(folder, 'pack', '--silent', '--prefer-offline', repository())),
  ],
])('installed from %s, the starter compiles and deploys', { timeout: 400_000 }, async (_, source) => {
  const cwd = folderWith();
  await npm(cwd, 'install', '--prefer-offline', await source(folderWith()));
  const env = { PATH: [...inject('programFolders'), process.env.PATH].join(':'), KUBELATHE_CACHE: folderWith() };
  const kubelathe = (...args) => run(join(cwd, 'node_modules/.bin/kubelathe'), args, { cwd, env });
  onTestFinished(() => kubelathe('sandbox', 'down'));

  expect(await kubelathe('init')).toMatchObject({ code: 0 });
  expect(await typeCheck(cwd)).toBe('');
  expect(await kubelathe('up', '--sandbox', '--yes')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('ready    Deployment default/web'),
  });

  const entries = Object.keys(JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).exports).filter(
    (entry) => !/\*|json$/.test(entry),
  );
  const imports = entries.map((entry) => `import '${join('kubelathe', entry)}';`).join('');
  expect(await run(process.execPath, ['--input-type=module', '-e', imports], { cwd })).toMatchObject({ code: 0 });
});
