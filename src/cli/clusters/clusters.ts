/** A Pulumi program may deploy to several clusters. Each cluster stores its own inventory, and gets its own run. */

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type ErrorCode, isKubelatheError, type KubelatheError } from '../../base/errors.js';
import { connect } from '../../client/client.js';
import { clusterUid } from '../../client/cluster-uid.js';
import type { DeployedOptions } from '../../engine/index.js';
import type { EngineEvent } from '../../engine/model/results.js';
import type { PreparedRun } from '../../engine/operations/prepare.js';
import { chooseContext, type Connection, type Program } from '../../program/program.js';
import { note } from '../terminal/terminal.js';
import type { Cluster, RunPlan } from './whole-plan.js';

export interface Clusters<T> {
  /** The options for each cluster. */
  perCluster: T[];
  /** The runs, already planned, of providers that write YAML to a folder. */
  folders: PreparedRun<RunPlan['target']>[];
  /** The error code that means that the command has nothing to do on a cluster. */
  notUsedCode: ErrorCode;
}

/**
 * Splits a command by the clusters of the program's providers. `how.declares` is set for `plan` and `up`, which act on
 * the program's objects. The other commands act on the stored inventory.
 */
export async function withClusters<T extends DeployedOptions & { program?: Program | undefined }>(
  options: T,
  how: { sandbox?: boolean; declares?: boolean },
  work: (clusters: Clusters<T>) => Promise<void>,
): Promise<void> {
  const { program } = options;
  const notUsedCode = how.declares ? 'empty-program' : 'no-such-stack';
  const { stack, config } = program ? chooseContext(program, options) : {};
  if (!program?.project || stack === undefined) return work({ perCluster: [options], folders: [], notUsedCode });
  const connections = await program.project.connections({ stack, config: config ?? {} });
  const scratch = mkdtempSync(join(tmpdir(), 'kubelathe-'));
  try {
    const byId = new Map<string, { target: Pick<T, 'kubeconfig' | 'context'>; connections: Connection[] }>();
    const { project } = program;
    const folders: PreparedRun<RunPlan['target']>[] = [];
    for (const [index, connection] of connections.entries()) {
      const { renderTo, kubeconfigText, context } = connection;
      if (renderTo !== undefined) {
        if (!how.declares) continue;
        const { planFolder } = await import('./folders.js');
        await planFolder({ path: renderTo, base: project.folder, program: project.only([connection]), options }).then(
          (folder) => folders.push(folder),
          (error: unknown) => {
            if (
              !isNotUsed(error, notUsedCode) ||
              (byId.size + folders.length === 0 && index === connections.length - 1)
            )
              throw error;
          },
        );
        continue;
      }
      const kubeconfig = kubeconfigText === undefined ? connection.kubeconfig : join(scratch, String(index));
      if (kubeconfig && kubeconfigText !== undefined) writeFileSync(kubeconfig, kubeconfigText, { mode: 0o600 });
      const target = how.sandbox
        ? options
        : {
            kubeconfig: kubeconfig ?? options.kubeconfig,
            context: context ?? (kubeconfig ? undefined : options.context),
          };
      const id = connections.length > 1 ? await identify(target) : '';
      if (!byId.get(id)?.connections.push(connection)) byId.set(id, { target, connections: [connection] });
    }
    await work({
      notUsedCode,
      folders,
      perCluster: [...byId.values()].map(({ target, connections: own }) => ({
        ...options,
        ...target,
        program: own.length === connections.length ? program : project.only(own),
      })),
    });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Works on one cluster after another. A cluster whose provider has no objects is skipped, unless all are like that. */
export async function runOnEach<T>(
  { perCluster, folders, notUsedCode }: Clusters<T>,
  work: (cluster: T) => Promise<void>,
): Promise<void> {
  let absent = 0;
  for (const cluster of perCluster) {
    await work(cluster).catch((error: unknown) => {
      if (!isNotUsed(error, notUsedCode) || ++absent === perCluster.length + folders.length) throw error;
      note(`This cluster is left as it is: ${error.message}.`);
    });
  }
}

function isNotUsed(error: unknown, notUsedCode: ErrorCode): error is KubelatheError {
  return isKubelatheError(error) && error.code === notUsedCode && !error.location;
}

/** Runs a read-only call on each cluster, and returns each result with the cluster that it came from. */
export async function readClusters<T extends DeployedOptions, Found>(
  clusters: Clusters<T>,
  read: (cluster: T) => Promise<Found>,
): Promise<{ target: Cluster; found: Found }[]> {
  const results: { target: Cluster; found: Found }[] = [];
  let target: Cluster;
  await runOnEach(clusters, async (cluster) => {
    const onEvent = (event: EngineEvent): void => {
      if (event.type === 'target') target = event;
      cluster.onEvent?.(event);
    };
    const found = await read({ ...cluster, onEvent });
    results.push({ target, found });
  });
  return results;
}

export function forEachCluster<T extends DeployedOptions & { program?: Program | undefined }>(
  options: T,
  how: { sandbox?: boolean },
  work: (cluster: T) => Promise<void>,
): Promise<void> {
  return withClusters(options, how, (clusters) => runOnEach(clusters, work));
}

/** Two providers of one cluster must share a run, or each would prune the other's objects. */
async function identify({ kubeconfig, context }: DeployedOptions): Promise<string> {
  const client = connect({ kubeconfig, context, onPluginMessage: note });
  try {
    return (await clusterUid(client)) ?? client.server;
  } finally {
    client.close();
  }
}
