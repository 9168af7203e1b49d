/** Plans how a rollback gives back what failed runs adopted. */

import { hasStatus } from '../../client/api-error.js';
import { displayName, type IdentityKey, keyOf, keyOfObject } from '../../objects/identity.js';
import type { InventoryEntry } from '../inventory/inventory.js';
import { adoptingRevisions } from '../inventory/origins.js';
import { readAdopted } from '../inventory/snapshots.js';
import { releaseOf } from '../kinds/helm.js';
import type { LiveObject } from '../model/live.js';
import type { Session } from '../session/session.js';
import { restoreContent } from '../ssa/give-back.js';
import type { PruneStep } from './prune.js';
import { scalingLosses } from './scale-down.js';
import type { Draft } from './types.js';

export interface Returns {
  /** The Helm releases that go back to helm, each with the revision that adopted it. */
  releases: [release: string, revision: number][];
  /** What the rollback cannot restore, and why. It restores the rest, and then fails. */
  unrestored: string[];
}

/** Sets `former` in each prune step whose object can have its earlier content back. */
export async function planReturns(
  { session, store: { inventory }, desiredState, liveState }: Draft,
  stale: readonly InventoryEntry[],
  pruneSteps: readonly PruneStep[],
): Promise<Returns> {
  if (desiredState.restores === undefined) return { releases: [], unrestored: [] };
  const unreachable = stale
    .filter(({ identity }) => liveState.unreachable.has(keyOf(identity)))
    .map(({ identity }) => `${displayName(identity)}: its API group does not answer`);
  const leaving = new Set(stale.map(({ identity }) => keyOf(identity)));
  const releases = new Map<string, number>();
  const held = new Set<string | undefined>();
  const formers = new Map<IdentityKey, LiveObject>();
  for (const revision of [...adoptingRevisions(inventory)].toSorted((a, b) => b - a)) {
    for (const former of await readAdopted(session, revision)) {
      const [key, release] = [keyOfObject(former), releaseOf(former)];
      if (inventory.entries.get(key)?.adoptedIn !== revision) continue;
      session.secrets.addObject(former);
      formers.set(key, former);
      if (!leaving.has(key)) held.add(release);
      else if (release) releases.set(release, revision);
    }
  }
  const problems = pruneSteps.map(async (pruneStep) => {
    const former = formers.get(pruneStep.key);
    const problem = former && (await session.limit(() => obstacleTo(session, pruneStep, former)));
    if (problem) return `${displayName(pruneStep.entry.identity)} left the stack, but ${problem}`;
    if (former?.metadata.uid === pruneStep.live.metadata.uid) {
      pruneStep.former = former;
      pruneStep.change.note = 'it goes back to what it was before its adoption';
    }
    return [];
  });
  return {
    releases: [...releases].filter(([release]) => !held.has(release)),
    unrestored: [...(desiredState.unrestored ?? []), ...unreachable, ...(await Promise.all(problems)).flat()],
  };
}

async function obstacleTo(
  session: Session,
  { entry, live }: PruneStep,
  former: LiveObject,
): Promise<string | undefined> {
  // Helm's own hooks are made anew for each run too.
  if (former.metadata.uid !== live.metadata.uid) return entry.role === 'hook' ? undefined : 'it was replaced';
  try {
    const [loss] = await scalingLosses(session, live, await restoreContent(session, live, former, { dryRun: true }));
    return loss && `its earlier content would lose data: ${loss.message}`;
  } catch (error) {
    if (!hasStatus(error, 400, 403, 404, 422)) throw error;
    return `the cluster refuses its earlier content: ${session.secrets.message(error.message)}`;
  }
}
