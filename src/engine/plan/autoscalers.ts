/** `spec.replicas` belongs to an autoscaler, whether the program has that autoscaler or only the cluster does. */

import { cached } from '../../base/collections.js';
import { ignoreStatus } from '../../client/api-error.js';
import { HorizontalPodAutoscaler } from '../../generated/api/autoscaling/v1.js';
import { valueAt } from '../../objects/field-path.js';
import { type IdentityKey, keyOfObject } from '../../objects/identity.js';
import { NO_CLUSTER, partOf, type Sources } from '../../program/resolve/answers.js';
import { Resolver } from '../../program/resolve/resolve.js';
import { IN_MEMORY } from '../../program/source-locator.js';
import { isUnchanged } from '../inventory/entry.js';
import type { Store } from '../inventory/store.js';
import { isAutoscaler, isReplicas, REPLICAS, scaledBy } from '../kinds/autoscaler.js';
import type { DesiredObject, ScopedObject } from '../model/desired.js';
import type { Session } from '../session/session.js';
import type { ObjectState } from './types.js';

/** The keys of the targets of a namespace's HPAs, leaving out the HPAs that `excludes` picks. */
async function findScaled(
  { client }: Session,
  namespace: string,
  excludes: (key: IdentityKey) => boolean,
): Promise<Set<IdentityKey | undefined>> {
  const autoscalers = (await client.list(HorizontalPodAutoscaler, { namespace }).catch(ignoreStatus(403, 404))) ?? [];
  return new Set(autoscalers.filter((autoscaler) => !excludes(keyOfObject(autoscaler))).map(scaledBy));
}

export class Autoscalers {
  readonly #session: Session;
  readonly #store: Store;
  /** The keys of what the program's autoscalers scale. */
  readonly #inProgram = new Set<IdentityKey | undefined>();
  readonly #inCluster = new Map<string, Promise<Set<IdentityKey | undefined>>>();

  constructor(session: Session, store: Store) {
    this.#session = session;
    this.#store = store;
  }

  /** A target may be named through `live()`, whose step must itself know of the autoscaler. So the name is taken from the reference. */
  async add(objects: readonly ScopedObject[]): Promise<void> {
    const literally: Sources = {
      ...NO_CLUSTER,
      secrets: 'skip',
      reader: this.#session.secretReader,
      live({ apiVersion, kind, name, namespace }, path) {
        const value = partOf({ apiVersion, kind, metadata: { name, namespace } }, path);
        return Promise.resolve(value === undefined ? { reason: 'it is no part of a name' } : { value });
      },
    };
    for (const { manifest, host = IN_MEMORY, origin } of objects)
      if (isAutoscaler(manifest))
        this.#inProgram.add(scaledBy((await new Resolver(literally, host, origin).resolve(manifest)).value));
  }

  /** Ignores `spec.replicas` where an autoscaler has it. The cluster's HPAs are listed only for an object that has changed. */
  async leaveReplicas({ desired, live, entry }: ObjectState): Promise<DesiredObject> {
    const { inventory, secretState } = this.#store;
    if (desired.ignore.some(isReplicas)) return desired;
    const ignoring = (): DesiredObject => ({ ...desired, ignore: [...desired.ignore, REPLICAS] });
    if (this.#inProgram.has(desired.key)) return ignoring();
    if (
      !live ||
      typeof valueAt(live, REPLICAS) !== 'number' ||
      isUnchanged(this.#session, secretState.hmacKey, desired, live, entry)
    )
      return desired;
    const { namespace } = desired.identity;
    const scaled = await cached(this.#inCluster, namespace, () =>
      findScaled(this.#session, namespace, (key) => inventory.entries.has(key)),
    );
    return scaled.has(desired.key)
      ? ignoring()
      : { ...desired, reclaimsReplicas: entry?.ignore?.some(isReplicas) ?? false };
  }
}
