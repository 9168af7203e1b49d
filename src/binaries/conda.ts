import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Environment } from '../base/environment.js';
import { messageOf } from '../base/errors.js';
import { workingFolder } from '../base/working-folder.js';

/** Installs conda-forge packages, such as `etcd` or `kubernetes-server=1.34`, with their programs in `<folder>/bin`. */
export async function installWithMicromamba(
  micromamba: string,
  packages: readonly string[],
  folder: string,
  { env, signal }: { env: Environment; signal?: AbortSignal | undefined },
): Promise<void> {
  const args = [
    'create',
    '--yes',
    '--quiet',
    '--prefix',
    folder,
    '--override-channels',
    '--channel',
    'conda-forge',
    ...packages,
  ];
  try {
    await promisify(execFile)(micromamba, args, { cwd: workingFolder(), env, signal, maxBuffer: 2 ** 26 });
  } catch (cause) {
    const complaint = (cause as { stderr?: string }).stderr || messageOf(cause);
    throw new Error(complaint.replace(/\s+/g, ' ').trim().slice(0, 300), { cause });
  }
}
