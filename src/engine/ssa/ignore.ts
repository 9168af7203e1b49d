/** Fields that the stack sets on creation, and that are somebody else's from then on. */

import { ignoreStatus } from '../../client/api-error.js';
import { HorizontalPodAutoscaler } from '../../generated/api/autoscaling/v1.js';
import { type FieldPath, pathsMatching, valueAt, withValueAt } from '../../objects/field-path.js';
import { groupOf, type IdentityKey, isKind, keyOf, keyOfObject } from '../../objects/identity.js';
import { fieldAt, type KubeObject, type Manifest } from '../../objects/object.js';
import type { Member } from '../desired/build.js';
import { withFamilyPolicy } from '../kinds/carried-over.js';
import { withoutNulls } from '../kinds/nulls.js';
import type { LiveObject } from '../model/live.js';
import { isWithinAtomic, ownedPart } from '../model/managed-fields.js';
import type { Session } from '../session/session.js';

export const REPLICAS: FieldPath = ['spec', 'replicas'];

export function isReplicas(path: FieldPath): boolean {
  return path.length === REPLICAS.length && path.every((step, index) => step === REPLICAS[index]);
}

/**
 * The manifest to apply over a live object, or to create. An ignored field that is still ours is sent as it is, since to leave it out
 * would reset it. Once another manager has taken it, it is left out.
 */
export function leavingIgnored(session: Session, member: Member, live: LiveObject | undefined): Manifest {
  const { ignore, tuning } = member;
  const given = withoutNulls(member.manifest, member.schema);
  if (!live) return given;
  const isOurs = (path: FieldPath): boolean => valueAt(ownedPart(live), path) !== undefined;
  const manifest = tuning.role === 'patch' ? given : withFamilyPolicy(given, live, isOurs);
  if (ignore.length === 0) return manifest;
  const owned = ownedPart(live, session.managerOf(tuning.role));
  const paths = ignore.flatMap((pattern) => [...pathsMatching(manifest, pattern), ...pathsMatching(owned, pattern)]);
  return paths.reduceRight(
    (body, path) => withValueAt(body, path, valueAt(isWithinAtomic(live, path) ? live : owned, path)),
    manifest,
  );
}

/** KEDA's ScaledObject counts, since its own autoscaler comes a little later. */
export function isAutoscaler(object: KubeObject): boolean {
  return isKind(object, 'HorizontalPodAutoscaler.autoscaling') || isKind(object, 'ScaledObject.keda.sh');
}

/** The key of what an autoscaler scales. */
export function scaledBy(object: KubeObject): IdentityKey | undefined {
  if (!isAutoscaler(object)) return undefined;
  const {
    apiVersion = 'apps/v1',
    kind = 'Deployment',
    name,
  } = (fieldAt(object, 'spec', 'scaleTargetRef') ?? {}) as Record<string, unknown>;
  if (typeof apiVersion !== 'string' || typeof kind !== 'string' || typeof name !== 'string') return undefined;
  return keyOf({ group: groupOf({ apiVersion, kind }), kind, namespace: object.metadata?.namespace ?? '', name });
}

/** The keys of what a namespace's autoscalers scale, but for those autoscalers that `excludes` names by their keys. */
export async function findScaled(
  { client }: Session,
  namespace: string,
  excludes: (key: IdentityKey) => boolean,
): Promise<Set<IdentityKey | undefined>> {
  const autoscalers = (await client.list(HorizontalPodAutoscaler, { namespace }).catch(ignoreStatus(403, 404))) ?? [];
  return new Set(autoscalers.filter((autoscaler) => !excludes(keyOfObject(autoscaler))).map(scaledBy));
}
