import { fork } from 'node:child_process';
import { closeSync, existsSync, openSync, readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment } from '../base/environment.js';
import { KubelatheError } from '../base/errors.js';
import { packageFile } from '../base/installation.js';
import { type ControlPlanePrograms, findControlPlane } from '../binaries/control-plane.js';
import { minorOf, parseRelease } from '../formats/release.js';
import { FILES, type SandboxInfo } from './files.js';
import type { Report, SupervisorOptions } from './supervisor.js';

export interface LaunchOptions {
  /** A Kubernetes release, such as `1.34`. By default, the one pinned in package.json, else whichever API server is at hand, else 1.34. */
  kube?: string | undefined;
  /** The environment that says where programs and the cache are. By default, the process's. */
  env?: Environment | undefined;
  /** Called for slow steps, such as the first installation. */
  onProgress?: ((message: string) => void) | undefined;
}

/** Before this release, the API server cannot be kept from dialling the addresses of Services. */
const OLDEST_MINOR = 18;
const STOP_TIMEOUT = 10_000;

export async function findPrograms({
  kube,
  env = process.env,
  onProgress = () => {},
}: LaunchOptions): Promise<ControlPlanePrograms> {
  if (process.platform === 'win32')
    throw new KubelatheError('sandbox-failed', 'the sandbox does not run on Windows', { hint: 'Use WSL.' });
  if (kube !== undefined) requireSupported(kube);
  const programs = await findControlPlane({ kube: kube?.replace(/^v/, ''), env, onProgress });
  requireSupported(programs.version);
  return programs;
}

function requireSupported(version: string): void {
  if (minorOf(parseRelease(version)) >= OLDEST_MINOR) return;
  throw new KubelatheError('usage', `the sandbox runs Kubernetes 1.${OLDEST_MINOR} and later, not ${version}`);
}

/** Starts a supervisor in an empty private folder, and resolves once its cluster works. */
export async function launch(options: SupervisorOptions): Promise<SandboxInfo> {
  const log = openSync(join(options.folder, 'supervisor.log'), 'w', 0o600);
  const supervisor = fork(packageFile('dist', 'sandbox', 'supervisor.js'), {
    cwd: options.folder,
    detached: true,
    env: {},
    execArgv: [],
    stdio: ['ignore', log, log, 'ipc'],
  });
  closeSync(log);
  supervisor.send(options);
  const report = await new Promise<Report>((resolve, reject) => {
    supervisor.once('message', resolve).once('error', reject);
    supervisor.once('disconnect', () => resolve({ failure: 'its supervisor stopped', details: [] }));
  });
  if ('failure' in report) {
    await rm(options.folder, { recursive: true, force: true });
    throw new KubelatheError('sandbox-failed', `the sandbox did not start: ${report.failure}`, {
      details: report.details,
    });
  }
  supervisor.unref();
  supervisor.channel?.unref();
  return report.info;
}

/** The id of the supervisor of a folder, if a process of that id exists. */
export function supervisorOf(folder: string): number | undefined {
  try {
    const pid = Number(readFileSync(join(folder, FILES.running), 'utf8'));
    return pid > 0 && process.kill(pid, 0) ? pid : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Stops the sandbox of a folder and deletes it. This signals no process: after a reboot, the recorded id may be
 * somebody else's.
 */
export async function stop(folder: string): Promise<void> {
  const alive = supervisorOf(folder) !== undefined;
  await rm(join(folder, FILES.running), { force: true });
  const deadline = Date.now() + (alive ? STOP_TIMEOUT : 0);
  while (existsSync(folder) && Date.now() < deadline) await sleep(20);
  // The folder goes when the control plane has ended; the supervisor itself needs a moment more.
  if (alive) await sleep(100);
  await rm(folder, { recursive: true, force: true });
}
