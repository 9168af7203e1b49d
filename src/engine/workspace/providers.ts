/** A Pulumi program may deploy to several clusters and folders. Each cluster stores its own inventory, and gets its own run. */

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../../base/collections.js';
import type { Placement } from '../../program/placements.js';
import type { Project } from '../../program/program.js';
import type { Cluster, Clusters } from './clusters.js';
import type { Folder } from './folders.js';

export interface Providers {
  /** The program, narrowed to each cluster's objects. */
  onClusters: { placement: Placement; cluster: Cluster }[];
  folders: Folder[];
}

/** A kubeconfig that a provider gives as text is written to `scratch`. */
export async function splitByProvider(
  placement: Placement,
  project: Project,
  clusters: Clusters,
  scratch: () => string,
): Promise<Providers> {
  const { program, options, stack = '' } = placement;
  const connections = await project.connections({ stack, config: options.config ?? {} });
  const opened = [];
  for (const [index, connection] of connections.entries()) {
    const { renderTo, kubeconfigText, context } = connection;
    if (renderTo !== undefined) continue;
    const kubeconfig = kubeconfigText === undefined ? connection.kubeconfig : join(scratch(), String(index));
    if (kubeconfig && kubeconfigText !== undefined) writeFileSync(kubeconfig, kubeconfigText, { mode: 0o600 });
    opened.push({ connection, cluster: await clusters.open(placement, { kubeconfig, context }) });
  }
  // Two providers of one cluster must share a run, or each would prune the other's objects.
  const onClusters = [...groupBy(opened, ({ cluster }) => cluster.id).values()].map((group) => {
    const own = group.length === connections.length ? program : project.only(group.map(({ connection }) => connection));
    return { placement: { ...placement, program: own }, cluster: group[0].cluster };
  });
  const folders = connections.flatMap((connection) =>
    connection.renderTo === undefined
      ? []
      : { path: connection.renderTo, base: project.folder, program: project.only([connection]), options },
  );
  return { onClusters, folders };
}
