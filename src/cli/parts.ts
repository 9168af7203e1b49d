/** A Pulumi program may deploy to several clusters. Each keeps its own part of the state, and gets its own run. */

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ignoreStatus } from '../client/api-error.js';
import { connect } from '../client/client.js';
import type { EngineEvent } from '../engine/results.js';
import type { DeployedOptions } from '../engine/target.js';
import { isDefinition } from '../objects/definition.js';
import { type ErrorCode, isKubelatheError } from '../objects/errors.js';
import { groupKindOf, identityOf } from '../objects/identity.js';
import { count } from '../objects/text.js';
import { writeYaml } from '../objects/yaml/write.js';
import { NO_CLUSTER } from '../program/answers.js';
import { renderOffline } from '../program/offline.js';
import { chooseContext, type Connection, type Program } from '../program/program.js';
import { note } from './terminal.js';
import type { ClusterPlan } from './whole-plan.js';

type Part = DeployedOptions & { program: Program };

export interface Parts<T> {
  /** The options for each cluster. */
  clusters: T[];
  /** The error that tells of a cluster with no part in the command. */
  absence: ErrorCode;
}

/**
 * Splits a command by where the program's objects go. `how.declares` is for a command that goes by those objects, and
 * not by the stored state. `how.writes` lets a provider that renders to a folder do so.
 */
export async function withParts<T extends DeployedOptions & { program?: Program | undefined }>(
  options: T,
  how: { sandbox?: boolean; declares?: boolean; writes?: boolean },
  work: (parts: Parts<T>) => Promise<void>,
): Promise<void> {
  const { program } = options;
  const absence = how.declares ? 'empty-program' : 'no-such-stack';
  const { stack, config } = program ? chooseContext(program, options) : {};
  if (!program?.project || stack === undefined) return work({ clusters: [options], absence });
  const connections = await program.project.connections({ stack, config: config ?? {} });
  const scratch = mkdtempSync(join(tmpdir(), 'kubelathe-'));
  try {
    const clusters = new Map<string, { target: Pick<T, 'kubeconfig' | 'context'>; connections: Connection[] }>();
    for (const [index, connection] of connections.entries()) {
      const { renderTo, kubeconfigText, context } = connection;
      if (renderTo !== undefined) {
        if (how.writes) await render({ ...options, program: program.project.only([connection]) }, renderTo);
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
      if (!clusters.get(id)?.connections.push(connection)) clusters.set(id, { target, connections: [connection] });
    }
    const { project } = program;
    await work({
      absence,
      clusters: [...clusters.values()].map(({ target, connections: own }) => ({
        ...options,
        ...target,
        program: own.length === connections.length ? program : project.only(own),
      })),
    });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Works on one cluster after another. A provider may have been made and not used, so some clusters may have no part. */
export async function eachCluster<T>(
  { clusters, absence }: Parts<T>,
  work: (cluster: T) => Promise<void>,
): Promise<void> {
  let absent = 0;
  for (const cluster of clusters) {
    await work(cluster).catch((error: unknown) => {
      const isAbsent = isKubelatheError(error) && error.code === absence && !error.location;
      if (!isAbsent || ++absent === clusters.length) throw error;
      note(`This cluster is left as it is: ${error.message}.`);
    });
  }
}

/** What a call that only reads finds on each cluster. */
export async function readClusters<T extends DeployedOptions, Found>(
  parts: Parts<T>,
  read: (cluster: T) => Promise<Found>,
): Promise<{ target: ClusterPlan['target']; found: Found }[]> {
  const results: { target: ClusterPlan['target']; found: Found }[] = [];
  let target: ClusterPlan['target'];
  await eachCluster(parts, async (cluster) => {
    const onEvent = (event: EngineEvent): void => {
      if (event.type === 'target') target = event;
      cluster.onEvent?.(event);
    };
    const found = await read({ ...cluster, onEvent });
    results.push({ target, found });
  });
  return results;
}

export function forEachPart<T extends DeployedOptions & { program?: Program | undefined }>(
  options: T,
  how: { sandbox?: boolean },
  work: (cluster: T) => Promise<void>,
): Promise<void> {
  return withParts(options, how, (parts) => eachCluster(parts, work));
}

/** Two ways to one cluster must make one run, or each would prune the other's objects. */
async function identify({ kubeconfig, context }: DeployedOptions): Promise<string> {
  const client = connect({ kubeconfig, context });
  try {
    const system = await client
      .get({ apiVersion: 'v1', kind: 'Namespace' }, { name: 'kube-system' })
      .catch(ignoreStatus(403));
    return system?.metadata.uid ?? client.server;
  } finally {
    client.close();
  }
}

/** Only their owner can read the files, since they may hold secrets. */
async function render({ program, ...options }: Part, folder: string): Promise<void> {
  const { objects } = await renderOffline(program, options, { ...NO_CLUSTER, secrets: 'require' });
  for (const object of objects) {
    const { namespace, name, ...kind } = identityOf(object);
    const place = join(folder, isDefinition(object) ? '0-crd' : '1-manifest');
    mkdirSync(place, { recursive: true });
    writeFileSync(
      join(
        place,
        `${[groupKindOf(kind), namespace, name]
          .filter(Boolean)
          .join('-')
          .toLowerCase()
          .replace(/[^\w.-]/g, '_')}.yaml`,
      ),
      writeYaml([object]),
      { mode: 0o600 },
    );
  }
  note(`Wrote ${count(objects.length, 'object')} to ${folder}.`);
}
