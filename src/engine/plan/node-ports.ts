/** A node port or an address that passes between two Services that both stay. */

import { cached } from '../../base/collections.js';
import { KubelatheError } from '../../base/errors.js';
import { displayName, type IdentityKey } from '../../objects/identity.js';
import { allocationsOf, nodePortIn } from '../kinds/service.js';
import type { LiveObject } from '../model/live.js';
import { ownedPart } from '../model/managed-fields.js';
import type { Session } from '../session/session.js';
import { outcomeOf, type Step } from './types.js';

export interface Transfer {
  /** The Service that gives it up. */
  holder: LiveObject;
  /** Set if the holder's own update may come too late or keep the node port, so that it must first be moved off it. */
  nodePort: number | undefined;
}

/** The transfers to each step. It throws if a holder will not let go. */
export function planTransfers(session: Session, steps: ReadonlyMap<IdentityKey, Step>): Map<IdentityKey, Transfer[]> {
  const holders = new Map(
    [...steps.values()].flatMap((step) => allocationsOf(step.live ?? {}).map((allocation) => [allocation, step])),
  );
  const transfers = new Map<IdentityKey, Transfer[]>();
  for (const [key, { desired, change }] of holders.size > 0 ? steps : []) {
    for (const allocation of new Set(change ? allocationsOf(desired.manifest) : [])) {
      const holder = holders.get(allocation);
      if (!change || !holder?.live || holder.desired.key === key) continue;
      const { live, desired: other } = holder;
      const wasDeclared = allocationsOf({ ...live, spec: ownedPart(live).spec }).includes(allocation);
      const nodePort = wasDeclared ? nodePortIn(allocation) : undefined;
      const letsGo = holder.action !== 'unchanged' && !allocationsOf(outcomeOf(holder) ?? {}).includes(allocation);
      if (!letsGo && nodePort === undefined && !session.readOnly && change.unverified) {
        throw new KubelatheError(
          'rejected',
          `${displayName(desired.identity)} needs ${allocation}, which ${displayName(other.identity)} keeps`,
          {
            location: desired.origin(),
            hint: `Give ${displayName(other.identity)} another in the program.`,
          },
        );
      }
      change.effects = [...(change.effects ?? []), `it takes ${allocation} from ${displayName(other.identity)}`];
      cached(transfers, key, () => []).push({ holder: live, nodePort });
    }
  }
  return transfers;
}
