import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { findControlPlane } from '../../src/binaries/control-plane.js';
import { startSandbox } from '../../src/sandbox/private.js';
import { installKubectl, RELEASE } from './tools.js';

/** Two clusters serve all tests: a whole sandbox, and a bare API server on which tests write `status` themselves. */
export default async function setup({ provide }) {
  const programs = await findControlPlane({ kube: RELEASE, env: process.env, onProgress: console.error });
  const [full, bare, kubectl] = await Promise.all([
    startSandbox({ kube: RELEASE }),
    startSandbox({ kube: RELEASE, controllers: false }),
    installKubectl(),
  ]);
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'kubelathe-test-')));
  provide('full', full.kubeconfig);
  provide('bare', bare.kubeconfig);
  provide('kubectl', kubectl);
  provide('scratch', scratch);
  provide('programFolders', [programs.apiServer, programs.controllerManager, programs.etcd].map(dirname));
  return async () => {
    await Promise.all([full.stop(), bare.stop()]);
    rmSync(scratch, { recursive: true, force: true });
  };
}
