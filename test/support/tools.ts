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

/** The folder of a helm, or of kustomize, of the project's own. */
async function installed(name: string, condaPackage: string): Promise<string> {
  return join(await ensureInstalled({ name, condaPackage }, options), 'bin');
}

export async function installHelm(major = 4): Promise<string> {
  return join(await installed(`helm-${major}`, `kubernetes-helm=${major}`), 'helm');
}

export async function installKustomize(): Promise<string> {
  return join(await installed('kustomize', 'kustomize'), 'kustomize');
}
