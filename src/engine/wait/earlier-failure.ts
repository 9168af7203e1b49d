/** A status may go on reporting a failure after a write that fixes it. Pure. */

import { canonicalJson } from '../../base/json.js';
import { identityOf } from '../../objects/identity.js';
import { fieldAt } from '../../objects/object.js';
import { condition, isStale } from '../kinds/conditions.js';
import { isCustom, type LiveObject } from '../model/live.js';

/** How long the controller of an updated custom resource has to clear a failure, in milliseconds. */
const RECONCILE_TIME = 20_000;

interface WaitStart {
  /** The object as the run wrote it, or found it. */
  before: LiveObject;
  isWritten: boolean;
  /** Whether the run has changed anything at all. */
  hasRunChanged: boolean;
}

/**
 * For an object whose status reports a failure. If it already reported that failure when the wait began, returns how many
 * milliseconds to keep waiting. Returns `undefined` if the failure is new.
 */
export function graceForEarlierFailure(object: LiveObject, start: WaitStart): number | undefined {
  const { before, isWritten, hasRunChanged } = start;
  const identity = identityOf(object);
  if (identity.group === 'apps' && identity.kind === 'Deployment') {
    // The controller keeps ProgressDeadlineExceeded until a pod makes progress, even while it observes a new generation that
    // returns to an existing ReplicaSet. It never renews that condition, so we time the new deadline ourselves.
    const [earlier, now] = [before, object].map((each) => condition(each, 'Progressing', 'False'));
    if (!earlier || canonicalJson(earlier) !== canonicalJson(now)) return undefined;
    return hasRunChanged || isStale(before) ? Number(fieldAt(object, 'spec', 'progressDeadlineSeconds')) * 1000 : 0;
  }
  const isUpdated = isWritten && (before.metadata.generation ?? 1) > 1;
  const isSame = canonicalJson(before.status) === canonicalJson(object.status);
  return isCustom(identity) && isUpdated && isSame ? RECONCILE_TIME : undefined;
}
