import { KubelatheError } from '../../objects/errors.js';
import { displayName, identityOf, keyOf } from '../../objects/identity.js';
import { type LiveObject, referenceTo } from '../live.js';
import type { Observation } from '../observe.js';
import { isMember } from '../ownership.js';
import type { Change, Loss } from '../results.js';
import type { Session } from '../session.js';
import type { Entry } from '../state/inventory.js';
import { type Casualty, findFallout } from './fallout.js';

export interface Removal {
  key: string;
  entry: Entry;
  live: LiveObject;
  change: Change;
}

/** What becomes of the entries that are no longer wanted. */
export interface Removals {
  removals: Removal[];
  /** The keys of entries whose object is gone or is no longer ours. Only the entry goes. */
  forgotten: string[];
  casualties: Casualty[];
  losses: Loss[];
}

/** `wanted` holds the keys of the members that stay. */
export async function planRemovals(
  session: Session,
  departing: readonly Entry[],
  wanted: ReadonlySet<string>,
  { objects, unreachable }: Observation,
): Promise<Removals> {
  const wantedUids = new Set([...wanted].map((key) => objects.get(key)?.metadata.uid));
  const removals: Removal[] = [];
  const forgotten: string[] = [];
  for (const entry of departing) {
    const key = keyOf(entry.identity);
    const live = objects.get(key);
    const warn = (problem: string): void =>
      session.emit({ type: 'warning', message: `${displayName(entry.identity)} is not deleted: ${problem}` });
    if (unreachable.has(key)) warn('its API group does not answer');
    else if (!live || wantedUids.has(live.metadata.uid)) forgotten.push(key);
    else if (isMember(session, live, entry))
      removals.push({ key, entry, live, change: { action: 'delete', ...referenceTo(live), fields: [] } });
    else {
      if (entry.uid) warn('it is no longer part of this stack');
      forgotten.push(key);
    }
  }

  const fallout = await findFallout(
    session,
    removals.map(({ live }) => live),
  );
  const needed = fallout.casualties.filter(({ object }) => wanted.has(keyOf(identityOf(object))));
  if (needed.length > 0) {
    throw new KubelatheError('data-loss', 'a deletion would take along objects that the program still has', {
      details: needed.map(
        ({ object, cause }) =>
          `deleting ${displayName(referenceTo(cause))} also deletes ${displayName(referenceTo(object))}`,
      ),
      hint: 'Put it back in the program, or remove those too.',
    });
  }
  return { removals, forgotten, ...fallout };
}
