/** A patch owns some fields of an object that is not the stack's, and leaves that object as it found it. */

import { canonicalJson } from '../../base/json.js';
import { type FieldPath, valueAt, withValueAt } from '../../objects/field-path.js';
import type { IdentityKey } from '../../objects/identity.js';
import { type Fields, isFields, type Manifest } from '../../objects/object.js';
import type { Displaced } from '../inventory/contents.js';
import type { SecretState } from '../inventory/secret-state.js';
import type { DesiredObject } from '../model/desired.js';
import type { LiveObject } from '../model/live.js';
import { leavesOf, managersOf } from '../model/managed-fields.js';
import type { Session } from '../session/session.js';
import { rewriteManagedFields } from './adopt.js';
import { type ApplyOptions, serverSideApply } from './apply.js';

function heldPaths({ patchManager }: Session, object: LiveObject): Map<string, FieldPath> {
  const fields = managersOf(object, patchManager).find(({ ours }) => ours)?.fields ?? {};
  return new Map(leavesOf(fields).map((path) => [canonicalJson(path), path]));
}

/** A restore from backup changes the UID and keeps `managedFields`. A recreated object has neither. */
function displacedIn(
  session: Session,
  secretState: SecretState,
  key: IdentityKey,
  live: LiveObject,
): Displaced['values'] {
  const record = secretState.displaced.get(key);
  return record && (record.uid === live.metadata.uid || heldPaths(session, live).size > 0) ? record.values : [];
}

/** Records what the patch is about to displace, puts back what it no longer sets, and applies it. */
export async function applyPatch(
  session: Session,
  secretState: SecretState,
  desired: DesiredObject,
  seen: LiveObject,
  options: ApplyOptions,
): Promise<LiveObject> {
  const { key, manifest } = desired;
  let live: LiveObject = await session.client.get(seen, seen.metadata);
  if (live.metadata.uid !== seen.metadata.uid) live = seen;
  const held = heldPaths(session, live);
  const recorded = displacedIn(session, secretState, key, live);
  const dropped = recorded.filter(([path]) => held.has(canonicalJson(path)) && valueAt(manifest, path) === undefined);
  const restoring = dropped.reduce((body, [path, value]) => graft(body, path, value), manifest);

  const wanted = heldPaths(
    session,
    await serverSideApply(session, { ...desired, manifest: restoring }, live, { ...options, dryRun: true }),
  );
  const known = new Set([...held.keys(), ...recorded.map(([path]) => canonicalJson(path))]);
  const found = [...wanted].filter(([id, path]) => !known.has(id) && valueAt(live, path) !== undefined);
  const values = [...recorded, ...found.map(([, path]): Displaced['values'][number] => [path, valueAt(live, path)])];
  secretState.displaced.set(key, { uid: live.metadata.uid, values });
  await secretState.save();

  if (dropped.length > 0)
    live = await letGo(
      session,
      await serverSideApply(session, { ...desired, manifest: restoring }, live, options),
      options.signal,
    );
  const applied = await serverSideApply(session, desired, live, options);
  const kept = heldPaths(session, applied);
  secretState.displaced.set(key, {
    uid: live.metadata.uid,
    values: values.filter(([path]) => kept.has(canonicalJson(path))),
  });
  return applied;
}

/** Removes what the patch added and restores what it displaced, in the fields that nobody has taken from it since. */
export async function withdrawPatch(
  session: Session,
  secretState: SecretState,
  key: IdentityKey,
  seen: LiveObject,
  signal: AbortSignal | undefined,
): Promise<void> {
  const {
    apiVersion,
    kind,
    metadata: { name, namespace, uid },
  } = seen;
  const live = await session.client.find(seen, seen.metadata, { signal });
  if (live?.metadata.uid === uid) {
    const held = heldPaths(session, live);
    const restored = displacedIn(session, secretState, key, live).filter(([path]) => held.has(canonicalJson(path)));
    const body = restored.reduce<Manifest>((rest, [path, value]) => graft(rest, path, value), {
      apiVersion,
      kind,
      metadata: { name, namespace, uid },
    });
    await letGo(
      session,
      await session.client.apply(body, { fieldManager: session.patchManager, force: true, signal }),
      signal,
    );
  }
  secretState.displaced.delete(key);
}

/** The object as `withdrawPatch` leaves it. */
export function afterWithdrawal(
  session: Session,
  secretState: SecretState,
  key: IdentityKey,
  live: LiveObject,
): LiveObject {
  const displaced = new Map(
    displacedIn(session, secretState, key, live).map(([path, value]) => [canonicalJson(path), value]),
  );
  return [...heldPaths(session, live)].reduce((rest, [id, path]) => withValueAt(rest, path, displaced.get(id)), live);
}

/** Removes the patch's `managedFields` entry, and leaves the values in place. */
function letGo(session: Session, live: LiveObject, signal: AbortSignal | undefined): Promise<LiveObject> {
  const isOurs = ({ manager }: { manager?: string }): boolean => manager === session.patchManager;
  return rewriteManagedFields(
    session,
    live,
    ({ metadata: { managedFields } }) =>
      managedFields?.some(isOurs) ? managedFields.filter((entry) => !isOurs(entry)) : managedFields,
    signal,
  );
}

/** As `withValueAt`, but missing list items are made too, from their keys. */
function graft<T extends Fields>(root: T, path: FieldPath, value: unknown): T {
  let body = root;
  for (const [index, step] of path.entries()) {
    if (!isFields(step) || valueAt(body, path.slice(0, index + 1)) !== undefined) continue;
    const list = path.slice(0, index);
    body = withValueAt(body, list, [...((valueAt(body, list) ?? []) as unknown[]), step]);
  }
  return withValueAt(body, path, value);
}
