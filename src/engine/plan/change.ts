/** The change that a plan shows for one object. */

import { mayUpdate } from '../inventory/policy.js';
import { referenceTo } from '../model/live.js';
import { managersOf, ownedPart } from '../model/managed-fields.js';
import type { Action, Change, FieldChange } from '../model/results.js';
import type { Session } from '../session/session.js';
import { deployers, withMigratedManagers } from '../ssa/adopt.js';
import { manifestToApply } from '../ssa/ignore.js';
import { diffObjects, estimateDiff, type Secrecy } from './diff.js';
import type { ObjectState } from './types.js';

export function isForeign(session: Session, { desired, live, entry }: ObjectState): boolean {
  return live !== undefined && desired.policy.role !== 'patch' && !mayUpdate(session, live, entry);
}

export function secrecyOf({ secrets }: Session, { desired, entry }: ObjectState): Secrecy {
  return { paths: [...desired.secretPaths, ...(entry?.secret ?? [])], redactor: secrets };
}

export function estimate(session: Session, state: ObjectState): FieldChange[] {
  const { desired, live } = state;
  const secrecy = secrecyOf(session, state);
  if (!live) return diffObjects(undefined, desired.manifest, [], secrecy);
  const manager = session.managerOf(desired.policy.role);
  const owned = ownedPart(isForeign(session, state) ? withMigratedManagers(live, deployers(session)) : live, manager);
  return estimateDiff(live, owned, manifestToApply(session, desired, live), managersOf(live, manager), secrecy);
}

export function changeOf(
  action: Action,
  { desired }: ObjectState,
  fields: FieldChange[],
  { note, unverified }: Pick<Change, 'note' | 'unverified'>,
): Change {
  return { action, ...referenceTo(desired.manifest), fields, ...(note && { note }), ...(unverified && { unverified }) };
}
