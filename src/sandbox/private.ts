import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Client, connect } from '../client/client.js';
import { pinnedRelease } from '../schema/pinned-release.js';
import type { SandboxInfo } from './files.js';
import { findPrograms, launch, type LaunchOptions, stop } from './launch.js';
import { setSimulations, type Simulation } from './node/simulations.js';

export interface SandboxOptions extends LaunchOptions {
  /** With `false`, only etcd and the API server run: nothing gets a status unless the test writes it. */
  controllers?: boolean | undefined;
  /** Further flags for kube-apiserver, such as `--feature-gates=...`. */
  apiServerArgs?: readonly string[] | undefined;
}

export interface Sandbox extends SandboxInfo {
  /** A client with cluster-admin permissions. */
  client: Client;
  /** Has the node simulate problems for pods that start from now on. Each call replaces the last. */
  simulate(...simulations: Simulation[]): Promise<void>;
  /** Ends every process and deletes all data. That also happens by itself when this process ends, however it ends. */
  stop(): Promise<void>;
}

/**
 * Starts a real control plane of the caller's own, with a simulated node. No container runs in it. It never keeps the
 * process alive.
 */
export async function startSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  const { controllers = true, apiServerArgs = [] } = options;
  const programs = await findPrograms({ ...options, kube: options.kube ?? pinnedRelease() });
  const folder = await mkdtemp(join(tmpdir(), 'kubelathe-sandbox-'));
  const info = await launch({ folder, programs, apiServerArgs, controllers, outliveParent: false });
  const client = connect({ kubeconfig: info.kubeconfig, env: {} });
  return {
    ...info,
    client,
    simulate: (...simulations) => setSimulations(client, simulations),
    stop: () => {
      client.close();
      return stop(folder);
    },
  };
}
