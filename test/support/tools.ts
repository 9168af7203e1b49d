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

export async function installHelm(): Promise<string> {
  return join(await ensureInstalled({ name: 'helm-4', condaPackage: 'kubernetes-helm=4' }, options), 'bin', 'helm');
}
