/**
 * The sandbox's main process: it leads the control plane's process group, and runs the simulated node. It starts in the
 * sandbox's folder, gets its options from its parent over IPC, and ends the whole group when it stops.
 */

import { once } from 'node:events';
import { existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isKubelatheError, messageOf } from '../base/errors.js';
import { ControlPlane, type ControlPlaneOptions } from './control-plane.js';
import { DEFAULT_NAME, FILES, type SandboxInfo } from './files.js';
import { startNode } from './node/index.js';
import { startWatchdog } from './processes.js';

export interface SupervisorOptions extends ControlPlaneOptions {
  folder: string;
  /** Whether to keep running when the parent ends. Until it has started, a sandbox never does. */
  outliveParent: boolean;
}

export type Report = { info: SandboxInfo } | { failure: string; details: readonly string[] };

async function start(
  controlPlane: ControlPlane,
  { folder, name = DEFAULT_NAME, programs, controllers }: SupervisorOptions,
): Promise<SandboxInfo> {
  const client = await controlPlane.start();
  if (controllers) await Promise.all([startNode(client, programs.version), controlPlane.startControllers(client)]);
  const info = {
    kubeconfig: join(folder, FILES.kubeconfig),
    server: client.server,
    version: programs.version,
    ...(name !== DEFAULT_NAME && { name }),
  };
  writeFileSync(`${FILES.info}.partial`, JSON.stringify(info));
  renameSync(`${FILES.info}.partial`, FILES.info);
  return info;
}

async function supervise(options: SupervisorOptions): Promise<void> {
  const dismissWatchdog = startWatchdog(options.folder);
  const controlPlane = new ControlPlane(options);
  let started = false;
  let stopping = false;
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => (stopping = true));
  const dismissed = async (): Promise<void> => {
    const orphaned = (): boolean => !process.connected && !(started && options.outliveParent);
    while (!stopping && !orphaned() && existsSync(FILES.running)) await sleep(100);
  };

  let failure: Report | undefined;
  try {
    const serving = start(controlPlane, options).then((info) => {
      started = true;
      process.send?.({ info } satisfies Report, () => {});
      return controlPlane.failed;
    });
    await Promise.race([serving, controlPlane.failed, dismissed()]);
  } catch (error) {
    failure = { failure: messageOf(error), details: isKubelatheError(error) ? error.details : [] };
  }
  await controlPlane.stop();
  rmSync(options.folder, { recursive: true, force: true });
  await dismissWatchdog();
  if (failure && process.connected) await new Promise((resolve) => process.send?.(failure, resolve));
  // A start that was cut short may have spawned a program since, so end the whole group, which this process leads.
  process.kill(-process.pid, 'SIGKILL');
}

process.umask(0o077);
writeFileSync(FILES.running, String(process.pid));
const [options] = (await once(process, 'message')) as [SupervisorOptions];
await supervise(options);
