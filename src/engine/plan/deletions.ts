/** Plans the deletions of `up`, `rollback` and `down`: which members go, what they take along, and whether the server agrees. */

import type { IdentityKey } from '../../objects/identity.js';
import type { InventoryEntry } from '../inventory/inventory.js';
import type { Cascade } from './cascade.js';
import { dryRunDeletions, laterDeletions } from './dry-run-deletions.js';
import { type DeletionContext, judgePruning } from './judge-deletions.js';
import { deletedBy, planPruning, type PrunePlan } from './prune.js';
import { effectOnPods } from './replace.js';
import { type Additions, type Draft, writes } from './types.js';

export interface DeletionPlan extends PrunePlan, Cascade {
  context: DeletionContext;
}

/** `stale` are the inventory's entries that the program no longer has. Replacements count as deletions too. */
export async function planDeletions(
  { session, store, desiredState, steps, liveState }: Draft,
  entries: ReadonlyMap<IdentityKey, InventoryEntry>,
  stale: readonly InventoryEntry[],
  { precedesPruning }: Additions,
): Promise<DeletionPlan> {
  const pruning = planPruning(session, stale, steps.keys(), liveState, desiredState.releases);
  const replacements = [...steps.values()].filter((step) => step.action === 'replace');
  const replaced = replacements.flatMap(({ live, keepsPods }) =>
    keepsPods || live.metadata.deletionTimestamp ? [] : live,
  );
  const cascade = await judgePruning(session, store.secretState, pruning.pruneSteps, replaced, {
    entries,
    isWanted: (key) => steps.has(key) && steps.get(key)?.desired.policy.role !== 'patch',
  });
  for (const step of steps.values())
    if (step.change?.action === 'replace')
      step.change.effects = [effectOnPods(step, cascade.dependents), ...(step.change.effects ?? [])];

  const deletions = pruning.pruneSteps.filter(({ method }) => method === 'delete');
  const written = [...steps.values()].filter(writes).map(({ desired }) => desired.manifest);
  const isLater = laterDeletions(deletions);
  await dryRunDeletions(session, [...deletions, ...replacements], {
    changing: [...written, ...deletedBy(deletions)],
    hasPrelude: (key) => precedesPruning || isLater(key),
  });
  return { ...pruning, ...cascade };
}
