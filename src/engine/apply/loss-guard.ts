/** Checks again just before each write that may lose data, since consent covers only what the plan showed. */

import { setImmediate as nextTurn } from 'node:timers/promises';
import { groupBy } from '../../base/collections.js';
import { isKind, keyOfObject } from '../../objects/identity.js';
import { deletesClaims } from '../kinds/statefulset.js';
import type { DesiredObject } from '../model/desired.js';
import { keyOfReference, type LiveObject } from '../model/live.js';
import { CLAIMS, listMetadata } from '../plan/dependents.js';
import { type DeletionContext, judgeDeletions, requirePermitted } from '../plan/judge-deletions.js';
import { estimateApply, scalingLosses } from '../plan/scale-down.js';
import type { Consent } from '../session/consent.js';
import type { Session } from '../session/session.js';

export class LossGuard {
  readonly #session: Session;
  readonly #consent: Consent;
  readonly #context: () => DeletionContext;
  #batch: { objects: LiveObject[]; done: Promise<void> } | undefined;
  #previous: Promise<unknown> = Promise.resolve();

  constructor(session: Session, consent: Consent, context: () => DeletionContext) {
    this.#session = session;
    this.#consent = consent;
    this.#context = context;
  }

  /** Throws unless the deletion's whole cascade has consent. Deletions that are due together share one check. */
  beforeDeleting(live: LiveObject): Promise<void> {
    if (live.metadata.deletionTimestamp) return Promise.resolve();
    if (!this.#batch) {
      const objects: LiveObject[] = [];
      const done = Promise.allSettled([this.#previous, nextTurn()]).then(() => {
        this.#batch = undefined;
        return this.#review(objects);
      });
      [this.#batch, this.#previous] = [{ objects, done }, done];
    }
    this.#batch.objects.push(live);
    return this.#batch.done;
  }

  /** Somebody may have scaled a StatefulSet up since the plan, so that the same apply now scales it down. */
  async beforeUpdating(desired: DesiredObject, seen: LiveObject): Promise<void> {
    if (!deletesClaims(desired.manifest, 'whenScaled') && !deletesClaims(seen, 'whenScaled')) return;
    const session = this.#session;
    const live: LiveObject | undefined = await session.client.find(seen, seen.metadata);
    if (!live || live.metadata.generation === seen.metadata.generation) return;
    await this.#consent.obtainForNew(await scalingLosses(session, live, estimateApply(session, desired, live)));
  }

  async #review(objects: readonly LiveObject[]): Promise<void> {
    const session = this.#session;
    const context = this.#context();
    const risky = await Promise.all(
      [...groupBy(objects, ({ metadata }) => metadata.namespace ?? '')].map(async ([namespace, group]) =>
        namespace === '' || (await this.#mayLoseClaims(namespace, group)) ? group : [],
      ),
    );
    // A StatefulSet's retention policy may have changed too.
    const current = await Promise.all(
      risky
        .flat()
        .map(
          async (live) =>
            (isKind(live, 'StatefulSet.apps') && (await session.client.find(live, live.metadata))) || live,
        ),
    );
    const judgement = await judgeDeletions(session, current, context);
    requirePermitted(judgement, context);
    // No plan shows the deletions that a hook's delete policy asks for.
    const planned = new Set(context.planned.map(keyOfObject));
    const ofHooks = judgement.losses.filter(({ cause }) => !planned.has(keyOfReference(cause)));
    await this.#consent.obtainForMore([], ofHooks);
    await this.#consent.obtainForNew(judgement.losses);
  }

  /** A namespaced object loses data only through a PVC, so one LIST of PVCs usually answers this. */
  async #mayLoseClaims(namespace: string, objects: readonly LiveObject[]): Promise<boolean> {
    const claims = await listMetadata(this.#session, CLAIMS, { namespace });
    return (
      claims === 'failed' ||
      objects.some((object) => isKind(object, 'StatefulSet.apps')) ||
      (claims !== 'forbidden' && claims.some(({ metadata }) => metadata.ownerReferences?.length))
    );
  }
}
