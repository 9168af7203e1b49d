import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Environment } from '../base/environment.js';
import { fromWorkingFolder } from '../base/working-folder.js';

/** Where kubelathe keeps what it can fetch or make again. */
export function cacheFolder(env: Environment): string {
  if (env.KUBELATHE_CACHE) return fromWorkingFolder(env.KUBELATHE_CACHE);
  return fromWorkingFolder(env.XDG_CACHE_HOME || join(env.HOME ?? homedir(), '.cache'), 'kubelathe');
}

/** Fills a folder atomically. If two processes fill the same folder, the first to finish wins. */
export async function fillAtomically(folder: string, fill: (staging: string) => Promise<void>): Promise<void> {
  await mkdir(dirname(folder), { recursive: true, mode: 0o700 });
  const scratch = await mkdtemp(join(dirname(folder), '.partial-'));
  try {
    await fill(join(scratch, 'contents'));
    await rename(join(scratch, 'contents'), folder).catch((error: unknown) => {
      if (!existsSync(folder)) throw error;
    });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
