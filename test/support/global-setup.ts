import { dirname } from 'node:path';
import { findControlPlane } from '../../src/binaries/control-plane.js';
import { startSandbox } from '../../src/sandbox/private.js';
import { installHelm, installKubectl, installProgram, OLD_RELEASE, RELEASE } from './tools.js';

/** Three clusters serve all tests: a whole sandbox, an old one, and a bare API server on which tests write `status`. */
export default async function setup({ provide }) {
  const programs = await findControlPlane({ kube: RELEASE, env: process.env, onProgress: console.error });
  const [full, bare, old, kubectl] = await Promise.all([
    startSandbox({ kube: RELEASE }),
    startSandbox({ kube: RELEASE, controllers: false }),
    startSandbox({ kube: OLD_RELEASE }),
    installKubectl(),
  ]);
  provide('full', full.kubeconfig);
  provide('bare', bare.kubeconfig);
  provide('old', old.kubeconfig);
  provide('kubectl', kubectl);
  provide('tools', {
    3: dirname(await installHelm(3)),
    4: dirname(await installHelm(4)),
    kustomize: dirname(await installProgram('kustomize')),
  });
  provide('programFolders', [programs.apiServer, programs.controllerManager, programs.etcd].map(dirname));
  return async () => {
    await Promise.all([full.stop(), bare.stop(), old.stop()]);
  };
}
