import { join } from 'node:path';
import { KubelatheError } from '../base/errors.js';
import { DEFAULT_RELEASE, parseRelease } from '../formats/release.js';
import { findExecutables, pathFolders, versionOf } from './find.js';
import { type Bundle, ensureInstalled, type InstallOptions } from './install.js';

export interface ControlPlanePrograms {
  etcd: string;
  apiServer: string;
  controllerManager: string;
  /** The version of kube-apiserver, such as `1.34.3`. */
  version: string;
}

export interface FindOptions extends InstallOptions {
  /** A release (`1.34`) or an exact version. Without one, any installed kube-apiserver is used. */
  kube: string | undefined;
}

const ETCD: Bundle = {
  name: 'etcd',
  condaPackage: 'etcd',
  download: async (to) => (await import('./official.js')).downloadEtcd(to),
};

function kubernetes(version: string): Bundle {
  return {
    name: `kubernetes-${version}`,
    condaPackage: `kubernetes-server=${version}`,
    download: async (to) =>
      (await import('./official.js')).downloadKubernetes(['kube-apiserver', 'kube-controller-manager'], version, to),
  };
}

export function isVersionOf(version: string, wanted: string): boolean {
  return `${version}.`.startsWith(`${wanted}.`);
}

/** Looks in KUBEBUILDER_ASSETS, then on PATH, then in the cache, and installs there whatever is still missing. */
export async function findControlPlane(options: FindOptions): Promise<ControlPlanePrograms> {
  const { kube } = options;
  const apiServer = await findProgram('kube-apiserver', kube, kubernetes(kube ?? DEFAULT_RELEASE), options);
  const release = parseRelease(apiServer.version);
  const controllerManager = await findProgram('kube-controller-manager', release, kubernetes(kube ?? release), options);
  const etcd = await findProgram('etcd', undefined, ETCD, options);
  return {
    etcd: etcd.file,
    apiServer: apiServer.file,
    controllerManager: controllerManager.file,
    version: apiServer.version,
  };
}

async function findProgram(
  name: string,
  wanted: string | undefined,
  bundle: Bundle,
  options: FindOptions,
): Promise<{ file: string; version: string }> {
  const { env } = options;
  for (const file of findExecutables(name, [
    ...(env.KUBEBUILDER_ASSETS ? [env.KUBEBUILDER_ASSETS] : []),
    ...pathFolders(env),
  ])) {
    const version = await versionOf(file);
    if (version && (!wanted || isVersionOf(version, wanted))) return { file, version };
  }
  const folder = await ensureInstalled(bundle, options);
  const file = join(folder, 'bin', name);
  const version = await versionOf(file);
  if (version) return { file, version };
  throw new KubelatheError('install-failed', `${file} does not run`, {
    hint: `Delete ${folder} to have it installed again.`,
  });
}
