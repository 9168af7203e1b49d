import { groupBy } from '../../base/collections.js';
import { hasStatus, ignoreStatus } from '../../client/api-error.js';
import type { Resource } from '../../client/discovery.js';
import type { FieldPath } from '../../objects/field-path.js';
import { type Identity, type IdentityKey, keyOf, keyOfObject } from '../../objects/identity.js';
import type { ReferenceTarget } from '../../objects/reference.js';
import { isSecret } from '../kinds/secret.js';
import type { LiveObject } from '../model/live.js';
import { MEMBER_LABEL } from '../model/names.js';
import type { Session } from '../session/session.js';

export interface ObjectRef {
  identity: Identity;
  /** The API version to read it in, if the cluster serves that version. */
  apiVersion: string;
  /** Whether the inventory has it, so that it probably exists and has the stack's label. */
  recorded: boolean;
  /** The fields that the inventory records as secret. */
  secret?: readonly FieldPath[] | undefined;
}

export interface LiveState {
  /** The objects that exist, by the keys of their identities. */
  objects: Map<IdentityKey, LiveObject>;
  /** The keys of the objects whose API group does not answer. */
  unreachable: Set<IdentityKey>;
  /** The keys of the objects that a read-only session may not read. */
  unread: Set<IdentityKey>;
}

/** Up to this many objects, a GET each is cheaper for the server than a LIST, which scans the whole namespace. */
const FEW = 3;
/** A page of 500 names costs about as much as this many GETs. */
const GETS_PER_PAGE = 20;

/** Reads objects with one paged LIST for each kind and namespace, or with GETs where that is cheaper or the only way. */
export async function readLive(session: Session, refs: readonly ObjectRef[]): Promise<LiveState> {
  const liveState: LiveState = { objects: new Map(), unreachable: new Set(), unread: new Set() };
  const kinds = groupBy(refs, ({ apiVersion, identity }) => `${apiVersion}/${identity.kind}`);
  await Promise.all(
    [...kinds.values()].map(async (ofKind) => {
      const resource = await findResource(session, ofKind[0]);
      if (resource === 'unreachable') for (const { identity } of ofKind) liveState.unreachable.add(keyOf(identity));
      if (typeof resource === 'string') return;
      const buckets = [...groupBy(ofKind, ({ identity }) => identity.namespace).values()];
      const read = (bucket: [ObjectRef, ...ObjectRef[]]): Promise<LiveObject[] | undefined> => {
        if (!session.readOnly) return readBucket(session, resource, bucket);
        return isSecret(resource)
          ? Promise.resolve(undefined)
          : readBucket(session, resource, bucket).catch(ignoreStatus(403));
      };
      for (const [index, found] of (await Promise.all(buckets.map(read))).entries()) {
        if (!found) for (const { identity } of buckets[index] ?? []) liveState.unread.add(keyOf(identity));
        for (const live of found ?? []) {
          liveState.objects.set(keyOfObject(live), live);
          session.secrets.addObject(live);
        }
      }
    }),
  );
  for (const { identity, secret } of refs) session.secrets.addFields(liveState.objects.get(keyOf(identity)), secret);
  return liveState;
}

async function findResource(
  { client }: Session,
  { apiVersion, identity: { group, kind } }: ObjectRef,
): Promise<Resource | 'unserved' | 'unreachable'> {
  try {
    const exact = await client.resource({ apiVersion, kind });
    if (exact) return exact;
  } catch (error) {
    if (!hasStatus(error, 503)) throw error;
  }
  const { resources, failures } = await client.discover(group);
  return resources.find((resource) => resource.kind === kind) ?? (failures.length > 0 ? 'unreachable' : 'unserved');
}

async function readBucket(
  session: Session,
  resource: Resource,
  refs: readonly [ObjectRef, ...ObjectRef[]],
): Promise<LiveObject[]> {
  const { client, limit, id } = session;
  const { namespace } = refs[0].identity;
  const unseen = new Set(refs.map(({ identity }) => identity.name));
  let listed: LiveObject[] = [];
  try {
    if (refs.filter(({ recorded }) => recorded).length > FEW) {
      const members = await limit(() => client.list(resource, { namespace, labelSelector: { [MEMBER_LABEL]: id } }));
      listed = members.filter(({ metadata }) => unseen.delete(metadata.name));
    }
    const existing =
      unseen.size > FEW
        ? await limit(() => listNames(session, resource, namespace, unseen.size / GETS_PER_PAGE))
        : undefined;
    for (const name of unseen) if (existing && !existing.has(name)) unseen.delete(name);
  } catch (error) {
    if (!hasStatus(error, 403, 405)) throw error;
  }
  const fetched = await Promise.all([...unseen].map((name) => limit(() => client.find(resource, { name, namespace }))));
  return [...listed, ...fetched.filter((live) => live !== undefined)];
}

/** Every name in use, or `undefined` if reading them would take more than the given number of pages. */
async function listNames(
  { client }: Session,
  resource: Resource,
  namespace: string,
  mostPages: number,
): Promise<Set<string> | undefined> {
  const names = new Set<string>();
  let pages = 0;
  for await (const { items, remaining } of client.metadataPages(resource, { namespace })) {
    for (const { metadata } of items) names.add(metadata.name);
    if (remaining !== 0 && ++pages + (remaining ?? 0) / 500 > mostPages) return undefined;
  }
  return names;
}

export async function readTarget(session: Session, target: ReferenceTarget): Promise<LiveObject | undefined> {
  const { client, limit, secrets } = session;
  const resource = await client.resource(target);
  const object: LiveObject | undefined =
    resource &&
    (await limit(() => client.find(resource, { name: target.name, namespace: target.namespace ?? session.namespace })));
  if (object) secrets.addObject(object);
  return object;
}
