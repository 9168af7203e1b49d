import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from './commands.js';
import { folderWith, ROOT } from './files.js';

export async function npm(cwd, ...args) {
  const { code, stdout, stderr } = await run('npm', args, { cwd, env: process.env });
  if (code !== 0) throw new Error(stdout + stderr);
  return stdout.trim();
}

/** The URL of a repository of the working tree's files. Packing builds, and must not do so under other tests' feet. */
export function repository() {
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

/** The path of a tarball of the package, as it is built now. */
export async function pack() {
  const folder = folderWith();
  const { scripts: _, ...manifest } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  for (const name of [...manifest.files, 'README.md', 'LICENSE'])
    cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest));
  return join(folder, await npm(folder, 'pack', '--silent'));
}

/** A folder that was empty, with a package installed in it. */
export async function installed(source) {
  const cwd = folderWith();
  await npm(cwd, 'install', '--prefer-offline', source);
  return cwd;
}
