/** Taking over an object that another tool deployed. Its fields must become ours, or they could never be removed. */

import { hasStatus } from '../client/api-error.js';
import type { ManagedFieldsEntry } from '../generated/apimachinery/apis/meta/v1.js';
import type { LiveObject } from './live.js';
import { type FieldSet, mergeFieldSets, ownersOf, withoutFields } from './managed-fields.js';
import { FIELD_MANAGER, type Session } from './session.js';

const DEPLOYER =
  /^(?:kubectl-(?:client-side-apply|create|last-applied)|helm|before-first-apply|pulumi-(?:resource-)?kubernetes.*)(?:\.exe)?$/;
const ATTEMPTS = 5;

/** Says which records of ownership are to become ours. */
export type Handover = (entry: Pick<ManagedFieldsEntry, 'manager' | 'operation' | 'subresource'>) => boolean;

/** The few writes of ours that are no applies. */
export const OWN_UPDATES: Handover = ({ manager, operation }) => manager === FIELD_MANAGER && operation === 'Update';

/** Those, the stack's own patch, and the tools that deploy. Never controllers or hand edits. */
export function deployers({ patchManager }: Session): Handover {
  return (entry) => {
    const { manager = '', operation, subresource } = entry;
    return (
      !subresource &&
      (OWN_UPDATES(entry) ||
        manager === patchManager ||
        DEPLOYER.test(manager) ||
        (manager === 'kubectl' && operation === 'Apply'))
    );
  };
}

/** An object as it is once the handover is done. */
export function afterHandover(live: LiveObject, hands: Handover): LiveObject {
  const entries = live.metadata.managedFields ?? [];
  if (!entries.some(hands)) return live;
  const joins = (entry: ManagedFieldsEntry): boolean =>
    hands(entry) || (entry.manager === FIELD_MANAGER && !entry.subresource);
  const fieldsV1 = entries
    .filter(joins)
    .reduce((all: FieldSet, entry) => mergeFieldSets(all, (entry.fieldsV1 ?? {}) as FieldSet), {});
  const ours: ManagedFieldsEntry = {
    manager: FIELD_MANAGER,
    operation: 'Apply',
    apiVersion: live.apiVersion,
    fieldsType: 'FieldsV1',
    fieldsV1,
  };
  return {
    ...live,
    metadata: { ...live.metadata, managedFields: [ours, ...entries.filter((entry) => !joins(entry))] },
  };
}

export function handOver(
  session: Session,
  live: LiveObject,
  hands: Handover,
  signal: AbortSignal | undefined,
): Promise<LiveObject> {
  return rewriteOwnership(session, live, (current) => afterHandover(current, hands).metadata.managedFields, signal);
}

/** Replaces an object's `managedFields`, unless `change` returns them as they are. No value of it changes. */
export async function rewriteOwnership(
  { client }: Session,
  seen: LiveObject,
  change: (live: LiveObject) => ManagedFieldsEntry[] | undefined,
  signal: AbortSignal | undefined,
): Promise<LiveObject> {
  for (let [live, attempt] = [seen, 1]; ; attempt++) {
    const entries = change(live);
    if (entries === live.metadata.managedFields) return live;
    const { uid, resourceVersion } = live.metadata;
    // An empty list would mean "leave them as they are".
    const metadata = { uid, resourceVersion, managedFields: entries?.length ? entries : [{}] };
    try {
      return await client.patch(live, live.metadata, { metadata }, { fieldManager: FIELD_MANAGER, signal });
    } catch (error) {
      if (!hasStatus(error, 409) || attempt === ATTEMPTS) throw error;
      live = await client.get(seen, seen.metadata, { signal });
      if (live.metadata.uid !== uid) throw error;
    }
  }
}

/**
 * What an adoption leaves. `outcome` is a dry run of the apply alone, in which the former deployer still holds what the
 * program lacks. Much of that is defaults, so a dry run of its removal shows what really goes.
 */
export async function rehearseAdoption(session: Session, outcome: LiveObject): Promise<LiveObject> {
  const hands = deployers(session);
  const leaves = (outcome.metadata.managedFields ?? []).map(hands);
  const owners = ownersOf(outcome);
  const pruned = withoutFields(
    outcome,
    owners.filter((_, index) => leaves[index]),
    owners.filter((_, index) => !leaves[index]),
  ) as LiveObject;

  for (let attempt = 1; ; attempt++) {
    const { resourceVersion } = (await session.client.get(outcome, outcome.metadata)).metadata;
    try {
      return await session.client.update(
        { ...pruned, metadata: { ...pruned.metadata, resourceVersion } },
        { dryRun: true, fieldManager: FIELD_MANAGER },
      );
    } catch (error) {
      if (!hasStatus(error, 400, 403, 409, 422)) throw error;
      // A conflict means that a controller wrote meanwhile.
      if (attempt === 2 * ATTEMPTS || error.status.code !== 409) return pruned;
    }
  }
}
