/** `list` and `history`. RBAC permission to read ConfigMaps is enough for both. */

import { isKubelatheError } from '../../base/errors.js';
import { hasStatus } from '../../client/api-error.js';
import type { Live } from '../../client/live.js';
import { ConfigMap } from '../../generated/api/core/v1.js';
import { ID_LABEL, STATE_LABEL } from '../inventory/state-objects.js';
import { readInventory, Store } from '../inventory/store.js';
import type { Revision } from '../model/results.js';
import { type ClusterOptions, type DeployedOptions, withClient, withSession } from '../session/connect.js';

export interface ListOptions extends ClusterOptions {
  /** By default every namespace or, where that is forbidden, the context's. */
  namespace?: string | undefined;
}

export interface StackSummary {
  stack: string;
  namespace: string;
  /** How many members it has. */
  objects: number;
  /** Its newest revision. */
  revision?: Revision;
}

/** The revisions that are kept, the oldest first. */
export function history(options: DeployedOptions): Promise<Revision[]> {
  return withSession(
    { ...options, readOnly: true },
    async (session) => (await Store.require(session)).inventory.revisions,
  );
}

export function list({ namespace, ...options }: ListOptions = {}): Promise<StackSummary[]> {
  return withClient(options, async (client) => {
    const read = (allNamespaces: boolean): Promise<Live<ConfigMap>[]> =>
      client.list(ConfigMap, { namespace, allNamespaces, labelSelector: `${STATE_LABEL},${ID_LABEL}` });
    const parents = await read(namespace === undefined).catch((error: unknown) => {
      if (!hasStatus(error, 403) || namespace !== undefined) throw error;
      options.onEvent?.({
        type: 'note',
        message: `Only the namespace ${client.namespace} is listed, since the others may not be read.`,
      });
      return read(false);
    });
    const summaries = parents.map(async (parent): Promise<StackSummary[]> => {
      // One stack that a newer release has stored must not hide the others.
      const inventory = await readInventory(client, parent).catch((error: unknown) => {
        if (!isKubelatheError(error) || error.code !== 'unreadable-state') throw error;
        options.onEvent?.({
          type: 'warning',
          message: `in the namespace ${parent.metadata.namespace}, ${error.message}`,
        });
      });
      if (!inventory) return [];
      const objects = [...inventory.entries.values()].filter(({ role }) => role !== 'hook').length;
      const revision = inventory.revisions.at(-1);
      return [
        {
          stack: parent.metadata.labels?.[STATE_LABEL] ?? '',
          namespace: parent.metadata.namespace ?? '',
          objects,
          ...(revision && { revision }),
        },
      ];
    });
    return (await Promise.all(summaries)).flat();
  });
}
