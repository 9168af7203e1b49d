import { execFile } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter } from 'node:path';
import { promisify } from 'node:util';
import type { Environment } from '../base/environment.js';
import { fromWorkingFolder } from '../base/working-folder.js';

export function pathFolders(env: Environment): string[] {
  return env.PATH?.split(delimiter).filter(Boolean) ?? [];
}

/** Every executable of a name in the given folders, in their order. */
export function findExecutables(name: string, folders: readonly string[]): string[] {
  const file = process.platform === 'win32' ? `${name}.exe` : name;
  return folders.map((folder) => fromWorkingFolder(folder, file)).filter(isExecutable);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** The `1.34.3` that a program prints for `--version`, or `undefined` if it does not run. */
export async function versionOf(program: string): Promise<string | undefined> {
  const result = await promisify(execFile)(program, ['--version'], { timeout: 30_000 }).catch(() => undefined);
  return /\d+\.\d+\.\d+/.exec(result?.stdout ?? '')?.[0];
}
