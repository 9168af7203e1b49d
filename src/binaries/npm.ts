/** Fetches a package with the user's own npm, and so with their registry and logins. */

import { existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { KubelatheError } from '../base/errors.js';
import { pathFolders } from './find.js';
import { type Outcome, runTool } from './tools.js';
import { readTree } from './tree.js';

/** Accepts only registry packages: npm would run the scripts of a folder or a Git repository to pack it. */
export async function readNpmPackage(specifier: string): Promise<Map<string, Buffer>> {
  if (!/^(?:@[\w.~-]+\/)?\w[\w.~-]*(?:@[\w.^~+*-]+)?$/.test(specifier) || /\.(?:tgz|tar|gz)$|@\./.test(specifier))
    throw new KubelatheError('usage', `"npm:${specifier}" is not a package`, { hint: 'Write it like npm:name@1.2.3.' });
  const folder = mkdtempSync(join(tmpdir(), 'kubelathe-npm-'));
  try {
    const versioned = specifier.lastIndexOf('@') > 0 ? specifier : `${specifier}@latest`;
    const { failure } = await runNpm([
      'pack',
      '--ignore-scripts',
      '--loglevel=error',
      `--pack-destination=${folder}`,
      versioned,
    ]);
    if (failure !== undefined)
      throw new KubelatheError('unreadable-input', `npm cannot fetch ${specifier}`, {
        details: failure.split('\n').slice(0, 5),
      });
    return await readTree(join(folder, readdirSync(folder)[0] ?? ''));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** On Windows `npm` is a batch file, which needs a shell, so npm's JavaScript entry point is run directly. */
function runNpm(args: readonly string[]): Promise<Outcome> {
  const script = pathFolders(process.env)
    .map((folder) => join(folder, 'node_modules', 'npm', 'bin', 'npm-cli.js'))
    .find((file) => process.platform === 'win32' && existsSync(file));
  return script ? runTool(process.execPath, [script, ...args]) : runTool('npm', args);
}
