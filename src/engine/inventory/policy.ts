import { count } from '../../base/text.js';
import { displayName, keyOfObject } from '../../objects/identity.js';
import { controllerOf } from '../../objects/owner.js';
import { Refusal } from '../model/errors.js';
import { type LiveObject, referenceTo } from '../model/live.js';
import { managersOf } from '../model/managed-fields.js';
import { MEMBER_LABEL } from '../model/names.js';
import type { Session } from '../session/session.js';

/** The object's inventory entry, if it has one. */
type Entry = { uid?: string; role?: string } | undefined;

/**
 * Whether the stack may delete a live object. The ApplySet label alone proves nothing, since people and controllers copy
 * labels. The object must also have the entry's UID or, after a crash or a restore from backup, our Apply entry in
 * `managedFields`.
 */
export function isMember({ id }: Session, live: LiveObject, entry: Entry): boolean {
  return (
    live.metadata.labels?.[MEMBER_LABEL] === id &&
    (live.metadata.uid === entry?.uid || managersOf(live).some(({ ours }) => ours))
  );
}

/** Whether the stack may update a live object. A missing ApplySet label on an object that it created is ordinary drift. */
export function mayUpdate(session: Session, live: LiveObject, entry: Entry): boolean {
  const unlabelled =
    live.metadata.uid === entry?.uid && entry.role !== 'patch' && !live.metadata.labels?.[MEMBER_LABEL];
  return unlabelled || isMember(session, live, entry);
}

/** Who an object that is not ours seems to belong to. */
export function describeOwner(live: LiveObject): string {
  const { labels, annotations } = live.metadata;
  const controller = controllerOf(live);
  if (controller) return `it is controlled by ${controller.kind} ${controller.name}`;
  const release = annotations?.['meta.helm.sh/release-name'];
  if (release) return `it belongs to the Helm release ${release}`;
  const entries = managersOf(live);
  if (labels?.[MEMBER_LABEL] && entries.some(({ ours }) => ours))
    return `it belongs to another stack (${labels[MEMBER_LABEL]})`;
  const managers = [...new Set(entries.map(({ manager }) => manager))];
  return managers.length > 0 ? `it is managed by ${managers.join(', ')}` : 'it was made outside this stack';
}

export function notOurs({ stack }: Session, objects: readonly LiveObject[]): Refusal {
  const verb = objects.length === 1 ? 'exists and is' : 'exist and are';
  return new Refusal(
    'not-ours',
    `${count(objects.length, 'object')} already ${verb} not part of the stack ${stack}`,
    objects.map((live) => [keyOfObject(live), `${displayName(referenceTo(live))}: ${describeOwner(live)}`]),
    {
      hint: 'To take over an object without recreating it, pass --adopt, or --adopt=Kind/name for one. Otherwise give your object another name.',
    },
  );
}
