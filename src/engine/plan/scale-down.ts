/**
 * The changes that make the StatefulSet controller delete PVCs. Under `whenScaled: Delete` it deletes those of each of its
 * pods whose ordinal is outside the range that `ordinals.start` and `replicas` give, however the pod came to be there.
 */

import { ignoreStatus } from '../../client/api-error.js';
import type { StatefulSet } from '../../generated/api/apps/v1.js';
import { withValueAt } from '../../objects/field-path.js';
import { displayName } from '../../objects/identity.js';
import { fieldAt, type Fields, isFields, type UntypedObject } from '../../objects/object.js';
import { controllerOf } from '../../objects/owner.js';
import { scaledBy } from '../kinds/autoscaler.js';
import { claimPrefixes, deletesClaims } from '../kinds/statefulset.js';
import type { DesiredObject } from '../model/desired.js';
import { type LiveObject, referenceTo } from '../model/live.js';
import { ownedPart } from '../model/managed-fields.js';
import type { Loss, ObjectReference } from '../model/results.js';
import type { Session } from '../session/session.js';
import { manifestToApply } from '../ssa/ignore.js';
import { CLAIMS, listMetadata } from './dependents.js';

const PODS = { apiVersion: 'v1', kind: 'Pod', plural: 'pods', namespaced: true };

function rangeOf(set: UntypedObject): { start: number; end: number } {
  const start = Number(fieldAt(set, 'spec', 'ordinals', 'start') ?? 0);
  return { start, end: start + Number(fieldAt(set, 'spec', 'replicas') ?? 1) };
}

/** The PVCs that go if an object becomes `after`. An autoscaler counts if its maximum is below its StatefulSet's replicas. */
export async function scalingLosses(
  session: Session,
  live: LiveObject | undefined,
  after: UntypedObject,
): Promise<Loss[]> {
  const cause = referenceTo(after);
  const target = fieldAt(after, 'spec', 'scaleTargetRef');
  if (!scaledBy(after)?.startsWith('apps/StatefulSet/')) return lossesOf(session, cause, live, after);
  const key = { name: String(fieldAt(target, 'name')), namespace: cause.namespace };
  const set = await session.client.find({ apiVersion: 'apps/v1', kind: 'StatefulSet' }, key).catch(ignoreStatus(403));
  const most = Number(fieldAt(after, 'spec', 'maxReplicas') ?? fieldAt(after, 'spec', 'maxReplicaCount'));
  return set && most < Number(fieldAt(set, 'spec', 'replicas'))
    ? lossesOf(session, cause, set, withValueAt(set, ['spec', 'replicas'], most))
    : [];
}

async function lossesOf(
  session: Session,
  cause: ObjectReference,
  live: LiveObject | undefined,
  after: UntypedObject,
): Promise<Loss[]> {
  if (!deletesClaims(after, 'whenScaled')) return [];
  const [before, wanted] = [live ? rangeOf(live) : { start: 0, end: 0 }, rangeOf(after)];
  const present = Array.from({ length: before.end - before.start }, (_, index) => before.start + index);
  // Pods outside the old range lose their PVCs anyway if the policy was in force already.
  const strays = deletesClaims(live, 'whenScaled') ? [] : await podOrdinals(session, live, after);
  const { name, namespace } = referenceTo(after);
  return [...new Set([...present, ...strays])]
    .filter((ordinal) => ordinal < wanted.start || ordinal >= wanted.end)
    .flatMap((ordinal) =>
      claimPrefixes(live ?? after).map((prefix) => {
        const object = { apiVersion: CLAIMS.apiVersion, kind: CLAIMS.kind, namespace, name: prefix + ordinal };
        const message = `${displayName(cause)} drops the pod ${name}-${ordinal}, and whenScaled: Delete then deletes ${displayName(object)}, and the data in it`;
        return { cause, object, message };
      }),
    );
}

/** The ordinals of the pods that a StatefulSet has, or would adopt. */
async function podOrdinals(session: Session, live: LiveObject | undefined, after: UntypedObject): Promise<number[]> {
  const { metadata: { name, namespace } = {}, spec } = (live ?? after) as Partial<StatefulSet>;
  const pods = await listMetadata(session, PODS, { namespace, labelSelector: spec?.selector?.matchLabels });
  return (Array.isArray(pods) ? pods : []).flatMap(({ metadata }) => {
    const [, parent, ordinal] = /^(.*)-(\d+)$/.exec(metadata.name) ?? [];
    const controller = controllerOf({ metadata });
    return parent === name && (!controller || controller.uid === live?.metadata.uid) ? Number(ordinal) : [];
  });
}

/** As much of an apply's result as `scalingLosses` reads, where no dry run gives it. */
export function estimateApply(session: Session, desired: DesiredObject, live: LiveObject): UntypedObject {
  const specOf = (object: Fields): Fields => (isFields(object.spec) ? object.spec : {});
  const owned = specOf(ownedPart(live, session.managerOf(desired.policy.role)));
  const others = Object.entries(specOf(live)).filter(([name]) => !(name in owned));
  return { ...live, spec: { ...Object.fromEntries(others), ...specOf(manifestToApply(session, desired, live)) } };
}
