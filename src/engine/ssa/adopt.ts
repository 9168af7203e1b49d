/**
 * Adoption migrates a former deployer's `managedFields` entries to our field manager, or those fields could never be
 * removed.
 */

import type { ManagedFieldsEntry } from '../../generated/apimachinery/apis/meta/v1.js';
import type { LiveObject } from '../model/live.js';
import { type FieldSet, mergeFieldSets } from '../model/managed-fields.js';
import { FIELD_MANAGER } from '../model/names.js';
import type { Session } from '../session/session.js';
import { retryOnConflict } from './retry.js';

const DEPLOYER =
  /^(?:kubectl-(?:client-side-apply|create|last-applied)|helm|before-first-apply|pulumi-(?:resource-)?kubernetes.*)(?:\.exe)?$/;

/** Picks the `managedFields` entries that are to become ours. */
export type ManagerFilter = (entry: Pick<ManagedFieldsEntry, 'manager' | 'operation' | 'subresource'>) => boolean;

/** The entries of our own patches, which have the operation Update. */
export const OWN_UPDATES: ManagerFilter = ({ manager, operation }) =>
  manager === FIELD_MANAGER && operation === 'Update';

/**
 * The field managers that adoption takes over: our own Update entries, this stack's patch manager, kubectl apply and
 * create, Helm and Pulumi. Never controllers or hand edits.
 */
export function deployers({ patchManager }: Session): ManagerFilter {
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

/** The object as it will be once `migrateFieldManagers` is done. */
export function withMigratedManagers(live: LiveObject, managers: ManagerFilter): LiveObject {
  const entries = live.metadata.managedFields ?? [];
  if (!entries.some(managers)) return live;
  const joins = (entry: ManagedFieldsEntry): boolean =>
    managers(entry) || (entry.manager === FIELD_MANAGER && !entry.subresource);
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

export function migrateFieldManagers(
  session: Session,
  live: LiveObject,
  managers: ManagerFilter,
  signal: AbortSignal | undefined,
): Promise<LiveObject> {
  return rewriteManagedFields(
    session,
    live,
    (current) => withMigratedManagers(current, managers).metadata.managedFields,
    signal,
  );
}

/** Replaces an object's `managedFields`, unless `change` returns them as they are. No value of it changes. */
export function rewriteManagedFields(
  session: Session,
  seen: LiveObject,
  change: (live: LiveObject) => ManagedFieldsEntry[] | undefined,
  signal: AbortSignal | undefined,
): Promise<LiveObject> {
  const write = async (live: LiveObject): Promise<LiveObject> => {
    const entries = change(live);
    if (entries === live.metadata.managedFields) return live;
    const { uid, resourceVersion } = live.metadata;
    // An empty list would mean "leave managedFields as they are".
    const metadata = { uid, resourceVersion, managedFields: entries?.length ? entries : [{}] };
    return session.client.patch(live, live.metadata, { metadata }, { fieldManager: FIELD_MANAGER, signal });
  };
  return retryOnConflict(session, seen, write, { signal });
}
