/** Asks the server about each deletion, so that one which it will refuse stops the run before its first write. */

import { count } from '../../base/text.js';
import { ApiError } from '../../client/api-error.js';
import { displayName, type IdentityKey, identityOf, keyOfObject } from '../../objects/identity.js';
import type { Manifest } from '../../objects/object.js';
import { type Graph, reaches } from '../graph/graph.js';
import { Refusal } from '../model/errors.js';
import { type LiveObject, referenceTo } from '../model/live.js';
import type { Change } from '../model/results.js';
import type { Session } from '../session/session.js';
import { causesOf, isDenial, mentions } from '../ssa/admission.js';
import { classifyRefusal, isWebhookDenial, orRefusal } from '../ssa/errors.js';
import { pruneOrder, type PruneStep } from './prune.js';
import { UNVERIFIED_BECAUSE, type UnverifiedReason } from './reasons.js';

/** Beyond this many deletions, one of each kind and namespace stands for the rest. */
const ALWAYS_ASKED = 200;

export interface Doomed {
  live: LiveObject;
  change: Change;
  wasDenied?: true;
}

export interface RestOfRun {
  /** Every object that the run writes or deletes. */
  changing: readonly (Manifest | LiveObject)[];
  /** Whether anything happens before a deletion that a webhook may be waiting for: a hook, or another deletion. */
  hasPrelude: (key: IdentityKey) => boolean;
}

export async function dryRunDeletions(session: Session, all: readonly Doomed[], rest: RestOfRun): Promise<void> {
  if (session.readOnly) return;
  const kindOf = ({ live }: Doomed): string => `${live.apiVersion}/${live.kind}/${live.metadata.namespace}`;
  const asked = all.length > ALWAYS_ASKED ? [...new Map(all.map((each) => [kindOf(each), each])).values()] : all;
  const refusals = await Promise.all(
    asked.map(async (doomed) => {
      const { live, change } = doomed;
      const answer = await session.limit(() => orRefusal(session.client.delete(live, live.metadata, { dryRun: true })));
      if (!(answer instanceof ApiError)) return [];
      const excuse = excuseFor(answer, live, rest);
      if (!excuse)
        return [
          [keyOfObject(live), `${displayName(referenceTo(live))}: ${session.secrets.message(answer.message)}`] as const,
        ];
      change.unverified = UNVERIFIED_BECAUSE[excuse];
      if (isDenial(answer)) doomed.wasDenied = true;
      return [];
    }),
  );
  const reasons = refusals.flat();
  if (reasons.length === 0) return;
  throw new Refusal('rejected', `the cluster refuses to delete ${count(reasons.length, 'object')}`, reasons, {
    hint: 'To leave one in the cluster, deploy it once with the option retain, and then remove it from the program.',
  });
}

function excuseFor(
  refusal: ApiError,
  live: LiveObject,
  { changing, hasPrelude }: RestOfRun,
): UnverifiedReason | undefined {
  if (!isDenial(refusal)) return classifyRefusal(refusal) === 'rbac' ? undefined : 'deletion-failed';
  const others = changing.filter((object) => keyOfObject(object) !== keyOfObject(live));
  // Unlike a ValidatingAdmissionPolicy, a webhook may look at any object, such as one that still uses this one.
  const mayLookAround =
    isWebhookDenial(refusal) &&
    (hasPrelude(keyOfObject(live)) || others.some(({ metadata }) => mentions(refusal, metadata.name)));
  return mayLookAround || causesOf(refusal, identityOf(live), others).length > 0 ? 'denial-may-lift' : undefined;
}

/** Picks the deletions that come after another. */
export function laterDeletions(pruneSteps: readonly PruneStep[]): (key: IdentityKey) => boolean {
  let order: Graph | undefined;
  return (key) => {
    const graph = (order ??= pruneOrder(pruneSteps));
    return pruneSteps.some((other) => other.key !== key && reaches(graph, key, other.key));
  };
}
