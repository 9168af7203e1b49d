/** Judges the deletions of a plan by all that they take along. */

import { count } from '../../base/text.js';
import { displayName, type IdentityKey, keyOfObject } from '../../objects/identity.js';
import type { Entry } from '../inventory/inventory.js';
import { homeKey } from '../inventory/namespace.js';
import { isMember } from '../inventory/policy.js';
import type { Vault } from '../inventory/secret-state.js';
import { isKeptByChart } from '../kinds/helm.js';
import { isClaimOf } from '../kinds/statefulset.js';
import { Refusal } from '../model/errors.js';
import { keyOfReference, type LiveObject, referenceTo } from '../model/live.js';
import type { Session } from '../session/session.js';
import { afterWithdrawal } from '../ssa/patch.js';
import { type Casualty, describeLoss, type Fallout, findFallout, isContainer, isStorage } from './cascade.js';
import { describeProtection, findProtections, otherStackOf, protectedError } from './protection.js';
import { deletedBy, type Removal } from './prune.js';
import { scalingLosses } from './scale-down.js';

/** What deletions are judged against. */
export interface DeletionContext {
  entries: ReadonlyMap<IdentityKey, Entry>;
  /** All that the run deletes, to prune or to replace. */
  planned: readonly LiveObject[];
  /** Whether the program still has an object. */
  isWanted(key: IdentityKey): boolean;
}

export interface Judgement extends Fallout {
  /** The casualties that no consent can cover, with the reason. */
  guarded: (Casualty & { reason: string })[];
}

export async function judgeDeletions(
  session: Session,
  deleted: readonly LiveObject[],
  { entries, planned }: DeletionContext,
): Promise<Judgement> {
  const { casualties, losses } = await findFallout(session, deleted, planned);
  const protections = await findProtections(
    session,
    casualties.map(({ object }) => object),
    entries,
  );
  // A delete hook's objects are made after the plan, and are the stack's to delete.
  const hooks = new Set(
    casualties
      .map(({ object }) => ({ object, entry: entries.get(keyOfObject(object)) }))
      .filter(({ object, entry }) => entry?.role === 'hook' && !isStorage(object) && isMember(session, object, entry))
      .map(({ object }) => object.metadata.uid),
  );
  const result: Judgement = { casualties, losses: losses.filter(({ uid = '' }) => !hooks.has(uid)), guarded: [] };
  for (const casualty of casualties) {
    const protection = protections.get(casualty.object);
    if (protection === 'unknown') {
      const loss = describeLoss(casualty);
      const message = `${describeCasualty(casualty)}, which another stack may protect: its state may not be read`;
      result.losses = [...result.losses.filter(({ uid }) => uid !== loss.uid), { ...loss, message }];
    } else if (protection) {
      result.guarded.push({
        ...casualty,
        reason: `${describeCasualty(casualty)}, which ${describeProtection(protection)}`,
      });
    }
  }
  return result;
}

function describeCasualty({ object, cause }: Casualty): string {
  return `deleting ${displayName(referenceTo(cause))} also deletes ${displayName(referenceTo(object))}`;
}

/** Throws if deletions take along anything that no consent can cover. */
export function requirePermitted({ casualties, guarded }: Judgement, context: DeletionContext): void {
  if (guarded.length > 0) throw protectedError(guarded.map(({ cause, reason }) => [keyOfObject(cause), reason]));
  const needed = casualties.filter(({ object }) => context.isWanted(keyOfObject(object)));
  if (needed.length === 0) return;
  throw new Refusal(
    'data-loss',
    'a deletion would take along objects that the program still has',
    needed.map((casualty) => [keyOfObject(casualty.cause), describeCasualty(casualty)]),
    { hint: 'Put it back in the program, or remove those too.' },
  );
}

/** Judges removals and replacements. A Namespace or a CRD that must stay has its removal turned into a release. */
export async function judgeRemovals(
  session: Session,
  vault: Vault,
  removals: readonly Removal[],
  replaced: readonly LiveObject[],
  given: Omit<DeletionContext, 'planned'>,
): Promise<Fallout & { context: DeletionContext }> {
  for (;;) {
    const context = { ...given, planned: [...deletedBy(removals), ...replaced] };
    const judgement = await judgeDeletions(session, context.planned, context);
    const spared = removals.flatMap((removal) => {
      const reason = removal.method === 'delete' && reasonToStay(session, removal.live, judgement, context);
      return reason ? { removal, reason } : [];
    });
    for (const { removal, reason } of spared) spare(removal, reason);
    if (spared.length > 0) continue;
    requirePermitted(judgement, context);
    const withdrawals = removals
      .filter(({ method }) => method === 'withdraw' && !session.readOnly)
      .map(({ key, live }) => scalingLosses(session, live, afterWithdrawal(session, vault, key, live)));
    const losses = [...judgement.losses, ...(await Promise.all(withdrawals)).flat()];
    return { casualties: judgement.casualties, losses, context };
  }
}

export function spare(removal: Removal, reason: string): void {
  removal.method = 'release';
  Object.assign(removal.change, { action: 'release', note: `it stays in the cluster, since ${reason}` });
}

/**
 * A Namespace or a CRD stays for an object that its chart keeps. The namespace of the stack's state also stays for
 * anything of somebody else's, since the program never asked for its deletion.
 */
export function reasonToStay(
  session: Session,
  container: LiveObject,
  { casualties, guarded, losses }: Judgement,
  { entries, planned }: DeletionContext,
): string | undefined {
  if (!isContainer(container) || container.metadata.deletionTimestamp) return undefined;
  const key = keyOfObject(container);
  const contentsAmong = (some: readonly Casualty[]): LiveObject[] =>
    some.filter(({ cause }) => cause === container).map(({ object }) => object);
  const kept = contentsAmong(guarded).filter(
    (object) => key === homeKey(session) || (isKeptByChart(object) && entries.has(keyOfObject(object))),
  );
  const own = key === homeKey(session) ? losses.filter(({ cause }) => keyOfReference(cause) === key) : [];
  const lost = new Set(own.map(({ uid }) => uid));
  const foreign = contentsAmong(key === homeKey(session) ? casualties : []).filter(
    (object) =>
      otherStackOf(session, object) !== undefined ||
      (lost.has(object.metadata.uid) && !planned.some((set) => isClaimOf(set, object))),
  );
  const [first, ...more] = new Set([...kept, ...foreign]);
  if (first)
    return `it holds ${displayName(referenceTo(first))}${more.length > 0 ? ` and ${count(more.length, 'other object')}` : ''}`;
  return lost.has(undefined) ? 'not all that it holds can be listed' : undefined;
}
