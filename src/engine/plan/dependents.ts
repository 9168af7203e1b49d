/** Lists the metadata of the objects that deletions could cascade to, and keeps track of what could not be listed. */

import { groupBy } from '../../base/collections.js';
import { hasStatus } from '../../client/api-error.js';
import type { DiscoveryResult, Resource } from '../../client/discovery.js';
import type { SelectOptions } from '../../client/options.js';
import type { CustomResourceDefinition } from '../../generated/api/apiextensions/v1.js';
import { isCrd } from '../../objects/crd.js';
import { groupOf, isKind } from '../../objects/identity.js';
import { isSecret } from '../kinds/secret.js';
import type { LiveObject } from '../model/live.js';
import type { Session } from '../session/session.js';

/** A kind, or a whole API version, that could not be listed. */
export interface Unlisted {
  apiVersion: string;
  /** Absent if discovery failed for the API version. */
  kind?: string;
  /** Absent if it stands for every namespace. */
  namespace?: string | undefined;
  /** Set if RBAC forbids the LIST. */
  forbidden?: boolean;
}

type Listable = Pick<Resource, 'apiVersion' | 'kind' | 'plural' | 'namespaced'>;

export const CLAIMS: Listable = {
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  plural: 'persistentvolumeclaims',
  namespaced: true,
};

/** These API groups compute their answers and store no object, and their APIServices are often down. */
const METRICS = /^(?:custom\.|external\.)?metrics\.k8s\.io\//;

export class DependentList {
  /** By UID. */
  readonly objects = new Map<string, LiveObject>();
  readonly unlisted: Unlisted[];
  readonly #session: Session;
  readonly #kinds: Listable[];
  readonly #listed = new Set<string>();

  private constructor(session: Session, { resources, failures }: DiscoveryResult, deleted: readonly LiveObject[]) {
    const deletable = resources.filter(
      (resource) => !isKind(resource, 'Event') && resource.verbs.includes('list') && resource.verbs.includes('delete'),
    );
    // Once an APIService is deleted, the garbage collector cannot reach what it stores, so that need not be listed.
    const unregistered = new Set(
      deleted
        .filter((object) => isKind(object, 'APIService.apiregistration.k8s.io'))
        .map(({ metadata }) => metadata.name),
    );
    this.#session = session;
    this.#kinds = [...groupBy(deletable, (resource) => `${groupOf(resource)}/${resource.kind}`).values()].map(
      ([preferred]) => preferred,
    );
    this.unlisted = failures
      .filter(
        ({ apiVersion }) =>
          !METRICS.test(apiVersion) && !unregistered.has(apiVersion.split('/').toReversed().join('.')),
      )
      .map(({ apiVersion }) => ({ apiVersion }));
  }

  /** `deleted` is all that the run deletes. */
  static async open(session: Session, deleted: readonly LiveObject[]): Promise<DependentList> {
    return new DependentList(session, await session.client.discover(), deleted);
  }

  /**
   * Lists what some objects may contain or own. For a cluster-scoped owner, only PVCs and their owners are sought in every
   * namespace: to read every object of a large cluster would cost too much.
   */
  async cover(objects: readonly LiveObject[]): Promise<void> {
    const namespaces = new Set(
      objects.flatMap((object) =>
        isKind(object, 'Namespace') ? object.metadata.name : (object.metadata.namespace ?? []),
      ),
    );
    const clusterWide = objects.some(({ metadata }) => !metadata.namespace);
    await Promise.all([
      ...this.#kinds.flatMap((kind) =>
        (kind.namespaced ? [...namespaces] : clusterWide ? [undefined] : []).map((each) => this.#list(kind, each)),
      ),
      ...objects.filter(isCrd).flatMap((crd) => this.#list(this.kindDefinedBy(crd), undefined)),
      clusterWide && this.#listWithOwners(CLAIMS),
    ]);
  }

  /** Discovery lags behind a new CRD, so its own spec is read if the CRD was read in full. */
  kindDefinedBy(crd: LiveObject): Listable | undefined {
    const { spec } = crd as Partial<CustomResourceDefinition>;
    if (!spec) return this.#kinds.find((kind) => `${kind.plural}.${groupOf(kind)}` === crd.metadata.name);
    const version = spec.versions.find(({ served }) => served)?.name;
    const { kind, plural } = spec.names;
    return version === undefined
      ? undefined
      : { apiVersion: `${spec.group}/${version}`, kind, plural, namespaced: spec.scope !== 'Cluster' };
  }

  async #listWithOwners(kind: Listable): Promise<void> {
    const references = (await this.#list(kind, undefined)).flatMap(({ metadata }) => metadata.ownerReferences ?? []);
    const owners = new Set(references.map((owner) => `${groupOf(owner)}/${owner.kind}`));
    await Promise.all(
      this.#kinds
        .filter((each) => owners.has(`${groupOf(each)}/${each.kind}`))
        .map((each) => this.#listWithOwners(each)),
    );
  }

  /** Returns nothing if this kind was already listed in this namespace. */
  async #list(resource: Listable | undefined, namespace: string | undefined): Promise<LiveObject[]> {
    const scope = resource && `${groupOf(resource)}/${resource.kind}/${namespace}`;
    if (!resource || !scope || this.#listed.has(scope)) return [];
    this.#listed.add(scope);
    const found = await this.#session.limit(() =>
      listMetadata(this.#session, resource, { namespace, allNamespaces: namespace === undefined }),
    );
    if (Array.isArray(found)) {
      const staying = found.filter((object) => !this.#session.upstream?.deletes(object));
      for (const object of staying) this.objects.set(object.metadata.uid, object);
      return staying;
    }
    this.unlisted.push({
      apiVersion: resource.apiVersion,
      kind: resource.kind,
      namespace,
      forbidden: found === 'forbidden',
    });
    return [];
  }
}

export async function listMetadata(
  { client, readOnly }: Session,
  resource: Listable,
  options: SelectOptions,
): Promise<LiveObject[] | 'forbidden' | 'failed'> {
  if (readOnly && isSecret(resource)) return 'forbidden';
  const pages: LiveObject[][] = [];
  try {
    for await (const { items } of client.metadataPages(resource, options)) pages.push(items);
  } catch (error) {
    if (hasStatus(error, 403, 405)) return 'forbidden';
    if (hasStatus(error, 410, 429, 500, 502, 503, 504)) return 'failed';
    if (!hasStatus(error, 404)) throw error;
  }
  return pages.flat();
}
