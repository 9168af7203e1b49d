/** The reverse of an adoption: an object gets back the content and the field managers that it had before. */

import type { ManagedFieldsEntry } from '../../generated/apimachinery/apis/meta/v1.js';
import type { LiveObject } from '../model/live.js';
import { managersOf, withoutFields } from '../model/managed-fields.js';
import { FIELD_MANAGER } from '../model/names.js';
import type { Session } from '../session/session.js';
import { deployers, migrateFieldManagers, OWN_UPDATES, rewriteManagedFields } from './adopt.js';
import { correct } from './correct.js';
import { findLeftovers } from './leftovers.js';

/** Applies the former content. With the stack's label, that also removes every field that the stack has added. */
export async function restoreContent(
  session: Session,
  live: LiveObject,
  former: LiveObject,
  options: { dryRun?: boolean; signal?: AbortSignal | undefined },
): Promise<LiveObject> {
  const wasDeployed = (former.metadata.managedFields ?? []).map((entry) => isTakenOver(session, entry));
  const managers = managersOf(former);
  const { metadata, ...body } = withoutFields(
    former,
    managers.filter((_, index) => !wasDeployed[index]),
    [...managers.filter((_, index) => wasDeployed[index]), ...managersOf(live).filter(({ ours }) => ours)],
  ) as LiveObject;
  const { name, namespace, uid, labels, annotations, finalizers, ownerReferences } = metadata;
  const manifest = { ...body, metadata: { name, namespace, uid, labels, annotations, finalizers, ownerReferences } };
  const leftovers = findLeftovers(live, manifest);
  const corrected =
    leftovers && (await correct(session, live, () => manifest, leftovers, { ...options, managers: OWN_UPDATES }));
  return (
    (options.dryRun && corrected) ||
    session.client.apply(manifest, { fieldManager: FIELD_MANAGER, force: true, ...options })
  );
}

export async function giveBack(
  session: Session,
  live: LiveObject,
  former: LiveObject,
  signal: AbortSignal | undefined,
): Promise<void> {
  const restored = await restoreContent(
    session,
    await migrateFieldManagers(session, live, OWN_UPDATES, signal),
    former,
    {
      signal,
    },
  );
  const earlier = (former.metadata.managedFields ?? []).filter(({ subresource }) => !subresource);
  const isSuperseded = ({ manager, operation, subresource }: ManagedFieldsEntry): boolean =>
    !subresource &&
    (manager === FIELD_MANAGER || earlier.some((entry) => entry.manager === manager && entry.operation === operation));
  await rewriteManagedFields(
    session,
    restored,
    ({ metadata: { managedFields = [] } }) => [...earlier, ...managedFields.filter((entry) => !isSuperseded(entry))],
    signal,
  );
}

/** Another stack's fields pass to this one too, since all stacks have the same field manager. */
function isTakenOver(session: Session, entry: ManagedFieldsEntry): boolean {
  return entry.manager === FIELD_MANAGER || deployers(session)(entry);
}
