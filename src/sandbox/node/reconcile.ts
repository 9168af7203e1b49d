import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../../client/client.js';
import type { Live } from '../../client/live.js';
import type { KindReference } from '../../objects/kind.js';
import type { KubeObject } from '../../objects/object.js';

export const RETRY_DELAY = 250;

/**
 * Calls `reconcile` with the newest form of each object whenever it changes, one call an object at a time, for as long
 * as the process lives. A call that throws or returns `again` is repeated shortly.
 */
export function keepReconciled<T extends KubeObject>(
  client: Client,
  kind: KindReference<T>,
  reconcile: (object: Live<T>) => Promise<'again' | 'done'>,
): void {
  const newest = new Map<string, Live<T>>();
  const busy = new Set<string>();

  async function work(uid: string): Promise<void> {
    busy.add(uid);
    for (let object = newest.get(uid); object; object = newest.get(uid)) {
      const outcome = await reconcile(object).catch(() => 'again');
      if (newest.get(uid) !== object) continue;
      if (outcome === 'done') newest.delete(uid);
      else await sleep(RETRY_DELAY);
    }
    busy.delete(uid);
  }

  async function follow(): Promise<void> {
    for await (const { type, object } of client.watch(kind, { allNamespaces: true })) {
      const { uid } = object.metadata;
      if (type === 'DELETED') newest.delete(uid);
      else newest.set(uid, object);
      if (!busy.has(uid)) void work(uid);
    }
  }

  void (async () => {
    for (;;) await follow().catch(() => sleep(RETRY_DELAY));
  })();
}
