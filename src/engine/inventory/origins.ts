/** Whether each object was created or adopted, which decides what the rollback of a failed run may do to it. */

import type { Inventory, InventoryEntry } from './inventory.js';
import { lastSuccess } from './revisions.js';

/** Whether an object was adopted by a run that has not been followed by a successful one. */
export function isPendingAdoption({ revisions }: Inventory, entry: InventoryEntry | undefined): boolean {
  return (entry?.adoptedIn ?? 0) > (lastSuccess(revisions)?.number ?? 0);
}

/** Clears `createdIn`: once a revision has succeeded, the rollback of a failed run goes back no further than it. */
export function forgetCreations({ entries }: Inventory): void {
  for (const [key, entry] of entries) if (entry.createdIn) entries.set(key, { ...entry, createdIn: undefined });
}

/** The revisions that made the pending adoptions. */
export function adoptingRevisions(inventory: Inventory): Set<number> {
  const pending = [...inventory.entries.values()].filter((entry) => isPendingAdoption(inventory, entry));
  return new Set(pending.map(({ adoptedIn = 0 }) => adoptedIn));
}
