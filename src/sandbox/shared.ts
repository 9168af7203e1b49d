/** The one sandbox of a user that outlives commands: what `--sandbox` and `kubelathe sandbox` mean. */

import { existsSync, readFileSync, statSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment } from '../base/environment.js';
import { KubelatheError, systemCodeOf } from '../base/errors.js';
import { cacheFolder } from '../binaries/cache.js';
import { isVersionOf } from '../binaries/control-plane.js';
import { connect } from '../client/client.js';
import { pinnedRelease } from '../schema/pinned-release.js';
import { FILES, type SandboxInfo } from './files.js';
import { findPrograms, launch, type LaunchOptions, stop, supervisorOf } from './launch.js';

/** How long a folder may be without its supervisor, and then without a working cluster, and still count as starting. */
const SUPERVISOR_GRACE = 10_000;
const START_GRACE = 300_000;

function sharedFolder(env: Environment): string {
  return join(cacheFolder(env), 'sandbox');
}

/** The shared sandbox, if it is running. */
export async function findSharedSandbox(env: Environment): Promise<SandboxInfo | undefined> {
  const folder = sharedFolder(env);
  if (supervisorOf(folder) === undefined || !existsSync(join(folder, FILES.info))) return undefined;
  const info = JSON.parse(readFileSync(join(folder, FILES.info), 'utf8')) as SandboxInfo;
  const client = connect({ kubeconfig: info.kubeconfig, env: {} });
  // Only this sandbox's API server has its certificate, so a response tells it from a folder that a reboot left behind.
  const answers = await client.version().then(
    () => true,
    () => false,
  );
  client.close();
  return answers ? info : undefined;
}

/** The shared sandbox, started if need be. Of several commands that start it at once, one does and the rest wait. */
export async function ensureSharedSandbox(options: LaunchOptions): Promise<SandboxInfo> {
  const { env = process.env, kube = pinnedRelease(), onProgress } = options;
  const folder = sharedFolder(env);
  for (;;) {
    const starting = isStarting(folder);
    const running = await findSharedSandbox(env);
    if (running) return requireVersion(running, kube);
    if (starting || isStarting(folder)) {
      await sleep(100);
      continue;
    }
    if (existsSync(folder)) await stop(folder);
    const programs = await findPrograms({ ...options, kube });
    if (!(await claim(folder))) continue;
    onProgress?.(`Starting a Kubernetes ${programs.version} sandbox: a real control plane, in which no container runs`);
    return launch({ folder, programs, apiServerArgs: [], controllers: true, outliveParent: true });
  }
}

/** Stops the shared sandbox and deletes its data. Says whether it was running. */
export async function stopSharedSandbox(env: Environment): Promise<boolean> {
  const folder = sharedFolder(env);
  const running = supervisorOf(folder) !== undefined;
  await stop(folder);
  return running;
}

function isStarting(folder: string): boolean {
  const changed = statSync(folder, { throwIfNoEntry: false })?.mtimeMs;
  if (changed === undefined || existsSync(join(folder, FILES.info))) return false;
  return Date.now() - changed < (supervisorOf(folder) === undefined ? SUPERVISOR_GRACE : START_GRACE);
}

async function claim(folder: string): Promise<boolean> {
  await mkdir(dirname(folder), { recursive: true, mode: 0o700 });
  try {
    await mkdir(folder, { mode: 0o700 });
    return true;
  } catch (error) {
    if (systemCodeOf(error) === 'EEXIST') return false;
    throw error;
  }
}

function requireVersion(running: SandboxInfo, kube: string | undefined): SandboxInfo {
  if (kube === undefined || isVersionOf(running.version, kube.replace(/^v/, ''))) return running;
  throw new KubelatheError('usage', `the sandbox is running Kubernetes ${running.version}, not ${kube}`, {
    hint: 'Run `kubelathe sandbox down` first. That deletes all that is in it.',
  });
}
