/** Finds all that deletions would take along: through a Namespace, a CRD, owner references or a retention policy. */

import { hasStatus } from '../../client/api-error.js';
import type { Resource } from '../../client/discovery.js';
import { groupBy } from '../../objects/collections.js';
import { definedKind, isDefinition } from '../../objects/definition.js';
import { displayName, groupKindOf, groupOf, identityOf } from '../../objects/identity.js';
import { fieldAt, type UntypedObject } from '../../objects/object.js';
import { stringsAt } from '../../objects/pod-spec.js';
import { type LiveObject, referenceTo } from '../live.js';
import type { Loss } from '../results.js';
import { isSecret } from '../secrets.js';
import type { Session } from '../session.js';
import { RECORD_LABEL } from '../state/records.js';

export interface Casualty {
  /** Only its metadata. */
  object: LiveObject;
  /** The deleted member that takes it along. */
  cause: LiveObject;
}

export interface Fallout {
  casualties: Casualty[];
  losses: Loss[];
}

const STORAGE = ['PersistentVolumeClaim', 'PersistentVolume'];
/** Made by the cluster or by running programs, with no owner reference to say so. */
const AUTOMATIC =
  /^(?:ServiceAccount\/default|ConfigMap\/(?:kube-root-ca\.crt|openshift-service-ca\.crt|istio-ca-root-cert)|Lease\.coordination\.k8s\.io\/.*)$/;

function groupKind(object: LiveObject): string {
  return groupKindOf(identityOf(object));
}

export async function findFallout(session: Session, deleted: readonly LiveObject[]): Promise<Fallout> {
  if (deleted.length === 0) return { casualties: [], losses: [] };
  const { objects, blindSpots } = await survey(session, deleted);
  const dependants = groupBy(
    objects.flatMap((object) => (object.metadata.ownerReferences ?? []).map(({ uid }) => ({ uid, object }))),
    ({ uid }) => uid,
  );

  const causes = new Map(deleted.map((cause) => [cause.metadata.uid, cause]));
  const doomed = deleted.map((cause): Casualty => ({ object: cause, cause }));
  for (const { object: parent, cause } of doomed) {
    const orphans = (dependants.get(parent.metadata.uid) ?? [])
      .map(({ object }) => object)
      .filter(({ metadata }) => metadata.ownerReferences?.every(({ uid }) => causes.has(uid)));
    for (const object of [...orphans, ...contentsOf(parent, objects)]) {
      if (causes.has(object.metadata.uid)) continue;
      causes.set(object.metadata.uid, cause);
      doomed.push({ object, cause });
    }
  }

  const casualties = doomed.slice(deleted.length);
  const lost = doomed.filter(
    ({ object, cause }) => STORAGE.includes(groupKind(object)) || (object !== cause && !isExpendable(session, object)),
  );
  return { casualties, losses: [...lost.map(describeLoss), ...blindSpots] };
}

/** The claims that a StatefulSet deletes when it shrinks. */
export function scaleDownLosses(live: LiveObject, after: UntypedObject): Loss[] {
  const [from, to] = [live, after].map((object) => Number(fieldAt(object, 'spec', 'replicas'))) as [number, number];
  const templates = stringsAt(live, ['spec', 'volumeClaimTemplates', 'metadata', 'name']);
  if (
    fieldAt(after, 'spec', 'persistentVolumeClaimRetentionPolicy', 'whenScaled') !== 'Delete' ||
    templates.length === 0 ||
    !(to < from)
  )
    return [];
  const cause = referenceTo(live);
  return [
    { cause, message: `scaling ${displayName(cause)} from ${from} to ${to} deletes the claims of the pods that go` },
  ];
}

function contentsOf(parent: LiveObject, objects: readonly LiveObject[]): LiveObject[] {
  const { name, namespace } = parent.metadata;
  if (groupKind(parent) === 'Namespace') return objects.filter(({ metadata }) => metadata.namespace === name);
  if (isDefinition(parent))
    return objects.filter((object) => `${groupOf(object)}/${object.kind}` === definedKind(parent));
  if (fieldAt(parent, 'spec', 'persistentVolumeClaimRetentionPolicy', 'whenDeleted') !== 'Delete') return [];
  const prefixes = stringsAt(parent, ['spec', 'volumeClaimTemplates', 'metadata', 'name']).map(
    (template) => `${template}-${name}-`,
  );
  return objects.filter(
    ({ kind, metadata }) =>
      kind === 'PersistentVolumeClaim' &&
      metadata.namespace === namespace &&
      prefixes.includes(metadata.name.replace(/\d+$/, '')),
  );
}

function isExpendable(session: Session, object: LiveObject): boolean {
  const { name, namespace, labels, ownerReferences, managedFields = [] } = object.metadata;
  if (labels?.[RECORD_LABEL] !== undefined)
    return labels[RECORD_LABEL] === session.stack && namespace === session.namespace;
  const byControllerManager =
    managedFields.length > 0 && managedFields.every(({ manager }) => manager === 'kube-controller-manager');
  return (
    byControllerManager ||
    Boolean(ownerReferences?.some(({ controller }) => controller)) ||
    AUTOMATIC.test(`${groupKind(object)}/${name}`)
  );
}

function describeLoss({ object, cause }: Casualty): Loss {
  const [from, lost] = [referenceTo(cause), referenceTo(object)];
  const consequence = STORAGE.includes(groupKind(object))
    ? 'and the data in it'
    : 'which this run was not asked to delete';
  const message =
    object === cause
      ? `deleting ${displayName(from)} loses the data in it`
      : `deleting ${displayName(from)} also deletes ${displayName(lost)}, ${consequence}`;
  return { cause: from, object: lost, message };
}

/**
 * Lists the metadata of whatever could be affected. For a cluster-scoped owner, only claims are sought in every
 * namespace: to read every object of a large cluster would cost too much.
 */
async function survey(
  session: Session,
  deleted: readonly LiveObject[],
): Promise<{ objects: LiveObject[]; blindSpots: Loss[] }> {
  const { resources } = await session.client.discover();
  const deletable = resources.filter(
    ({ kind, verbs }) => kind !== 'Event' && verbs.includes('list') && verbs.includes('delete'),
  );
  const kinds = [...groupBy(deletable, (resource) => `${groupOf(resource)}/${resource.kind}`)].map(
    ([key, [resource]]) => ({ key, resource }),
  );
  const containers = new Map(
    deleted.filter((object) => groupKind(object) === 'Namespace').map((object) => [object.metadata.name, object]),
  );
  const definitions = new Map(deleted.filter(isDefinition).map((object) => [definedKind(object), object]));
  const namespaces = new Set([...containers.keys(), ...deleted.flatMap(({ metadata }) => metadata.namespace ?? [])]);
  const clusterWide = deleted.some(({ metadata }) => !metadata.namespace);

  const unlisted: { cause: LiveObject; kind: string }[] = [];
  const lists = kinds.flatMap(({ key, resource }) => {
    const everywhere =
      definitions.has(key) || (clusterWide && (!resource.namespaced || resource.kind === 'PersistentVolumeClaim'));
    return [...(everywhere ? [undefined] : []), ...(resource.namespaced ? namespaces : [])].map(async (namespace) => {
      const found = await listMetadata(session, resource, namespace);
      const cause = namespace === undefined ? definitions.get(key) : containers.get(namespace);
      if (!found && cause) unlisted.push({ cause, kind: resource.kind });
      return found ?? [];
    });
  });
  const objects = (await Promise.all(lists)).flat();
  const blindSpots = [...groupBy(unlisted, ({ cause }) => cause.metadata.uid).values()].map((group): Loss => {
    const cause = referenceTo(group[0].cause);
    return {
      cause,
      message: `deleting ${displayName(cause)} also deletes objects that cannot be listed: ${group
        .map(({ kind }) => kind)
        .toSorted()
        .join(', ')}`,
    };
  });
  return { objects, blindSpots };
}

async function listMetadata(
  { client, limit, readOnly }: Session,
  resource: Resource,
  namespace: string | undefined,
): Promise<LiveObject[] | undefined> {
  if (readOnly && isSecret(resource)) return undefined;
  const pages: LiveObject[][] = [];
  try {
    await limit(async () => {
      for await (const { items } of client.metadataPages(resource, {
        namespace,
        allNamespaces: namespace === undefined,
      }))
        pages.push(items);
    });
  } catch (error) {
    if (!hasStatus(error, 403, 404, 405, 500, 503)) throw error;
    if (error.status.code !== 404) return undefined;
  }
  return pages.flat();
}
