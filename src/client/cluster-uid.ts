import { ignoreStatus } from './api-error.js';
import type { Client } from './client.js';

/** What tells clusters apart, whatever their contexts are called: the UID of `kube-system`. On a 403 there is none. */
export async function clusterUid(client: Client): Promise<string | undefined> {
  const system = await client
    .get({ apiVersion: 'v1', kind: 'Namespace' }, { name: 'kube-system' })
    .catch(ignoreStatus(403));
  return system?.metadata.uid;
}
