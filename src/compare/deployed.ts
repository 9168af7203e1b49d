/** The objects that people and their tools wrote to a cluster. */

import { ignoreStatus } from '../client/api-error.js';
import type { Client } from '../client/client.js';
import { fieldAt, type Fields } from '../objects/object.js';
import { controllerOf } from '../objects/owner.js';
import type { Subject } from './against.js';

const CONTROL_PLANE = /^kube-|^api-priority/;

/** The API server serves each object in every version, so use the version that `managedFields` says it was written in. */
export async function readDeployed(client: Client, warn: (message: string) => void): Promise<Subject[]> {
  const { resources } = await client.discover();
  const lists = resources
    .filter(({ kind, verbs }) => verbs.includes('create') && verbs.includes('list') && !/^(?:Event|Secret)$/.test(kind))
    .map(async (resource) => {
      const objects = await client.list(resource, { allNamespaces: true }).catch(ignoreStatus(403, 404, 405, 503));
      if (!objects) warn(`${resource.kind} in ${resource.apiVersion} cannot be listed, and is left out`);
      return (objects ?? []).filter((object) => wasWrittenIn(resource.apiVersion, object));
    });
  return (await Promise.all(lists)).flat().map(({ status: _, ...object }) => {
    const { managedFields: __, ...metadata }: Fields = { ...object.metadata };
    const file = [`cluster:${client.context}`, object.metadata.namespace].filter(Boolean).join('/');
    return { manifest: { ...object, metadata: { ...metadata, name: object.metadata.name } }, origin: () => ({ file }) };
  });
}

function wasWrittenIn(apiVersion: string, object: unknown): boolean {
  const entries = [fieldAt(object, 'metadata', 'managedFields') ?? []].flat();
  return (
    !controllerOf(object) &&
    entries.some(
      (entry) => fieldAt(entry, 'apiVersion') === apiVersion && !CONTROL_PLANE.test(String(fieldAt(entry, 'manager'))),
    )
  );
}
