/**
 * Where an apply alone would not give the wanted object, a patch first makes the whole change in one write, with the
 * leftover fields removed. The apply that follows changes no value, and only records the stack as the fields' manager.
 */

import type { ManagedFieldsEntry } from '../../generated/apimachinery/apis/meta/v1.js';
import { type FieldPath, withValueAt } from '../../objects/field-path.js';
import type { Fields, Manifest } from '../../objects/object.js';
import type { LiveObject } from '../model/live.js';
import { FIELD_MANAGER } from '../model/names.js';
import type { Session } from '../session/session.js';
import { type ManagerFilter, OWN_UPDATES, rewriteManagedFields, withMigratedManagers } from './adopt.js';
import { mergeLocally, mergePatch } from './merge.js';
import { retryOnConflict } from './retry.js';

export interface CorrectionOptions {
  dryRun?: boolean | undefined;
  signal?: AbortSignal | undefined;
  onWarning?: ((message: string) => void) | undefined;
  /** The managers whose fields count as ours. */
  managers: ManagerFilter;
}

export function correct(
  session: Session,
  seen: LiveObject,
  wanted: (live: LiveObject) => Manifest,
  leftovers: readonly FieldPath[],
  { managers, ...options }: CorrectionOptions,
): Promise<LiveObject> {
  const write = (live: LiveObject): Promise<LiveObject> => {
    const base = withMigratedManagers(live, managers);
    const target = leftovers.reduce(
      (rest, path) => withValueAt(rest, path, undefined),
      mergeLocally(base, wanted(base)),
    );
    const patch = mergePatch(base, target);
    const { uid, resourceVersion } = live.metadata;
    const metadata = { ...(patch.metadata as Fields), uid, ...(!options.dryRun && { resourceVersion }) };
    return session.client.patch(
      live,
      live.metadata,
      { ...patch, metadata },
      { fieldManager: FIELD_MANAGER, ...options },
    );
  };
  return retryOnConflict(session, seen, write, options);
}

/**
 * The patch has removed all that must go, and the defaults that came back look like dropped fields. So the stack's earlier
 * apply is merged into the patch's own entry, from which the next apply removes nothing.
 */
export function suspendFieldOwnership(
  session: Session,
  live: LiveObject,
  signal: AbortSignal | undefined,
): Promise<LiveObject> {
  const asUpdate = (current: LiveObject): ManagedFieldsEntry[] | undefined =>
    withMigratedManagers(current, OWN_UPDATES).metadata.managedFields?.map((entry) =>
      entry.manager === FIELD_MANAGER ? { ...entry, operation: 'Update' } : entry,
    );
  return rewriteManagedFields(session, live, asUpdate, signal);
}

/** The patch also became the manager of the defaults that it caused, which a first deploy leaves to nobody. */
export function forgetCorrection(
  session: Session,
  live: LiveObject,
  signal: AbortSignal | undefined,
): Promise<LiveObject> {
  return rewriteManagedFields(
    session,
    live,
    ({ metadata: { managedFields } }) =>
      managedFields?.some(OWN_UPDATES) ? managedFields.filter((entry) => !OWN_UPDATES(entry)) : managedFields,
    signal,
  );
}
