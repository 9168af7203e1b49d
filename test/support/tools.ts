import { join } from 'node:path';
import { ensureInstalled } from '../../src/binaries/install.js';
import { downloadKubernetes } from '../../src/binaries/official.js';

export const RELEASE = '1.34';
export const OLD_RELEASE = '1.24';

const options = { env: process.env, onProgress: (message: string): void => console.error(message) };

/** A kubectl of the project's own. Whatever is on PATH may be another version, or a wrapper. */
export async function installKubectl(): Promise<string> {
  const folder = await ensureInstalled(
    {
      name: `kubectl-${RELEASE}`,
      condaPackage: `kubernetes-client=${RELEASE}`,
      download: (to) => downloadKubernetes(['kubectl'], RELEASE, to),
    },
    options,
  );
  return join(folder, 'bin', 'kubectl');
}

/** The path of a program of the project's own, from conda-forge. */
export async function installProgram(program: string, condaPackage = program): Promise<string> {
  const name = [program, ...condaPackage.split('=').slice(1)].join('-');
  return join(await ensureInstalled({ name, condaPackage }, options), 'bin', program);
}

export function installHelm(major = 4): Promise<string> {
  return installProgram('helm', `kubernetes-helm=${major}`);
}
