/** Finds all that deletions cascade to: through a Namespace, a CRD, ownerReferences or a PVC retention policy. */

import { groupBy } from '../../base/collections.js';
import type { OwnerReference } from '../../generated/apimachinery/apis/meta/v1.js';
import { isCrd } from '../../objects/crd.js';
import { displayName, groupOf, isKind } from '../../objects/identity.js';
import { STATE_LABEL } from '../inventory/state-objects.js';
import { isClusterMade } from '../kinds/namespace.js';
import { isSecret } from '../kinds/secret.js';
import { deletesClaims, isClaimOf } from '../kinds/statefulset.js';
import { type LiveObject, referenceTo } from '../model/live.js';
import type { Loss } from '../model/results.js';
import type { Session } from '../session/session.js';
import { CLAIMS, DependentList, type Unlisted } from './dependents.js';

export interface Dependent {
  /** Only its metadata. */
  object: LiveObject;
  /** The stack's object whose deletion cascades to it. */
  cause: LiveObject;
}

export interface Cascade {
  dependents: Dependent[];
  losses: Loss[];
}

type Stack = Pick<Session, 'stack' | 'namespace'>;
type Listing = Pick<DependentList, 'objects' | 'unlisted' | 'kindDefinedBy'>;

export function isContainer(object: LiveObject): boolean {
  return isKind(object, 'Namespace') || isCrd(object);
}

export function isStorage(object: LiveObject): boolean {
  return isKind(object, 'PersistentVolumeClaim') || isKind(object, 'PersistentVolume');
}

/** What deleting `deleted` cascades to. `planned` is all that the run deletes anyway, and is left out. */
export async function findCascade(
  session: Session,
  deleted: readonly LiveObject[],
  planned: readonly LiveObject[],
): Promise<Cascade> {
  if (deleted.length === 0) return { dependents: [], losses: [] };
  const listed = await DependentList.open(session, planned);
  const covered = new Set<string>();
  let dependents: Dependent[] = [];
  // A deleted object may own a Namespace or a CRD, whose contents must then be listed too.
  for (let fresh = deleted; fresh.length > 0;) {
    await listed.cover(fresh);
    for (const { metadata } of fresh) covered.add(metadata.uid);
    dependents = dependentsOf(listed, deleted, planned);
    fresh = dependents
      .map(({ object }) => object)
      .filter((object) => isContainer(object) && !covered.has(object.metadata.uid));
  }
  return { dependents, losses: lossesOf(session, listed, deleted, dependents) };
}

/** The deletions that need consent: of storage, of what nothing would recreate, and of what could not be listed. */
export function lossesOf(
  stack: Stack,
  listed: Listing,
  deleted: readonly LiveObject[],
  dependents: readonly Dependent[],
): Loss[] {
  const deletions = [...deleted.map((cause) => ({ object: cause, cause })), ...dependents];
  const lost = deletions.filter(
    ({ object, cause }) =>
      (object === cause || !object.metadata.deletionTimestamp) &&
      (isStorage(object) || (object !== cause && !isExpendable(stack, object))),
  );
  return [...lost.map(describeLoss), ...deletions.flatMap(unlistableKinds(listed))];
}

/** Follows ownerReferences first, so that a Namespace or a CRD is the cause only of what would otherwise stay. */
export function dependentsOf(
  listed: Listing,
  deleted: readonly LiveObject[],
  planned: readonly LiveObject[],
): Dependent[] {
  const objects = [...listed.objects.values()];
  const byOwner = groupBy(
    objects.flatMap((object) => (object.metadata.ownerReferences ?? []).map(({ uid }) => ({ uid, object }))),
    ({ uid }) => uid,
  );
  const gone = new Set([...deleted, ...planned].map(({ metadata }) => metadata.uid));
  const deletions = deleted.map((cause): Dependent => ({ object: cause, cause }));
  const ownedBy = (parent: LiveObject): LiveObject[] => [
    ...(byOwner.get(parent.metadata.uid) ?? [])
      .map(({ object }) => object)
      .filter(({ metadata }) => metadata.ownerReferences?.every(({ uid }) => gone.has(uid))),
    ...(deletesClaims(parent, 'whenDeleted') ? objects.filter((object) => isClaimOf(parent, object)) : []),
  ];
  for (const opensContainers of [false, true]) {
    for (const { object: parent, cause } of deletions) {
      for (const object of [...ownedBy(parent), ...(opensContainers ? contentsOf(listed, parent) : [])]) {
        if (gone.has(object.metadata.uid)) continue;
        gone.add(object.metadata.uid);
        deletions.push({ object, cause });
      }
    }
  }
  return deletions.slice(deleted.length);
}

function contentsOf(listed: Listing, parent: LiveObject): LiveObject[] {
  if (!isContainer(parent)) return [];
  const defined = isCrd(parent) ? listed.kindDefinedBy(parent) : undefined;
  return [...listed.objects.values()].filter((object) =>
    isCrd(parent)
      ? object.kind === defined?.kind && groupOf(object) === groupOf(defined)
      : object.metadata.namespace === parent.metadata.name,
  );
}

function isExpendable({ stack, namespace: stateNamespace }: Stack, object: LiveObject): boolean {
  const { namespace, labels, annotations, ownerReferences = [] } = object.metadata;
  if (labels?.[STATE_LABEL] !== undefined) return labels[STATE_LABEL] === stack && namespace === stateNamespace;
  return (
    ownerReferences.length > 0 ||
    isClusterMade(object) ||
    (isSecret(object) && annotations?.['kubernetes.io/service-account.name'] !== undefined)
  );
}

export function describeLoss({ object, cause }: Dependent): Loss {
  const [from, lost] = [referenceTo(cause), referenceTo(object)];
  const consequence = isStorage(object) ? 'and the data in it' : 'which this run was not asked to delete';
  const message =
    object === cause
      ? `deleting ${displayName(from)} loses the data in it`
      : `deleting ${displayName(from)} also deletes ${displayName(lost)}, ${consequence}`;
  return { cause: from, object: lost, uid: object.metadata.uid, message };
}

/**
 * Reports kinds that could not be listed as a loss. For a Namespace or a CRD, any such kind within it counts. Other
 * deletions can lose only PVCs, so they count only if PVCs, or the owners of a PVC, could not be listed.
 */
function unlistableKinds(listed: Listing): (deletions: Dependent) => Loss[] {
  const covers = (unlisted: Unlisted, type: { apiVersion: string; kind: string }, namespace?: string): boolean =>
    groupOf({ kind: type.kind, ...unlisted }) === groupOf(type) &&
    (unlisted.kind ?? type.kind) === type.kind &&
    (namespace === undefined || (unlisted.namespace ?? namespace) === namespace);
  const hidingPvcs = listed.unlisted.flatMap((unlisted) =>
    unlisted.forbidden
      ? []
      : unlistedOwnersOfPvcs(listed)
          .filter(({ owner, namespace }) => covers(unlisted, owner, namespace))
          .map(({ namespace }) => ({ ...unlisted, namespace })),
  );

  function hiddenFrom({ object, cause }: Dependent): Unlisted[] {
    const { name, namespace } = object.metadata;
    if (isKind(object, 'Namespace'))
      return listed.unlisted.filter((each) => each.kind === undefined || each.namespace === name);
    const defined = isCrd(object) ? listed.kindDefinedBy(object) : undefined;
    if (isCrd(object) && !defined) return [{ apiVersion: '', kind: name }];
    if (object !== cause && !defined) return [];
    return [
      ...listed.unlisted.filter(
        (each) =>
          (defined && each.kind && each.namespace === undefined && covers(each, defined)) ||
          (covers(each, CLAIMS, namespace) && (!each.forbidden || deletesClaims(object, 'whenDeleted'))),
      ),
      ...hidingPvcs.filter((each) => namespace === undefined || each.namespace === namespace),
    ];
  }

  return (deletions) => {
    const names = [
      ...new Set(hiddenFrom(deletions).map(({ apiVersion, kind }) => kind ?? `the kinds of ${apiVersion}`)),
    ];
    const cause = referenceTo(deletions.cause);
    const message = `deleting ${displayName(cause)} may delete objects that cannot be listed: ${names.toSorted().join(', ')}`;
    return names.length > 0 ? [{ cause, message }] : [];
  };
}

/** The direct or indirect owners of PVCs that are not among the listed objects. */
function unlistedOwnersOfPvcs({ objects }: Listing): { owner: OwnerReference; namespace: string | undefined }[] {
  const chain = new Set([...objects.values()].filter((object) => isKind(object, 'PersistentVolumeClaim')));
  const unseen = [];
  for (const { metadata } of chain) {
    for (const owner of metadata.ownerReferences ?? []) {
      const found = objects.get(owner.uid);
      if (found) chain.add(found);
      else unseen.push({ owner, namespace: metadata.namespace });
    }
  }
  return unseen;
}
