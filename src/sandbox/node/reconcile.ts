import type { Client } from '../../client/client.js';
import type { Live } from '../../client/live.js';
import type { KindReference } from '../../objects/kind.js';
import type { KubeObject } from '../../objects/object.js';
import { Informer } from '../../runtime/informer.js';
import { type Outcome, WorkQueue } from '../../runtime/work-queue.js';

export const RETRY_DELAY = 250;

/** Calls `reconcile` with the newest version of each object that changes, for as long as the process lives. */
export function keepReconciled<T extends KubeObject>(
  client: Client,
  kind: KindReference<T>,
  reconcile: (object: Live<T>) => Promise<Outcome>,
): void {
  const queue = new WorkQueue(async (uid) => {
    const cached = informer.get(uid);
    return cached ? reconcile(cached.object) : 'done';
  }, RETRY_DELAY);
  const start = (): Informer<T> => new Informer(client, kind, { allNamespaces: true, onChange });
  let informer = start();

  function onChange(uid?: string): void {
    if (uid !== undefined) queue.add(uid);
    else if (informer.failure !== undefined) setTimeout(() => (informer = start()), RETRY_DELAY);
  }
}
