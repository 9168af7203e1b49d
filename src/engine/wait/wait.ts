import { formatDuration } from '../../objects/duration.js';
import { KubelatheError } from '../../objects/errors.js';
import { displayName } from '../../objects/identity.js';
import { fieldAt } from '../../objects/object.js';
import { stringsAt } from '../../objects/pod-spec.js';
import { type LiveObject, referenceTo } from '../live.js';
import type { Member } from '../members.js';
import type { Run } from '../run.js';
import { checkHealth } from './health.js';
import { healthOf } from './readiness.js';

/** Resolves to true once a member is ready, and to false if the run stops first. Throws if it fails or takes too long. */
export async function awaitReady(run: Run, member: Member, applied: LiveObject): Promise<boolean> {
  if (healthOf(applied).state === 'ready') return true;
  const { session, tracker, timeout, stopping } = run;
  const reference = referenceTo(applied);
  const fail = (problem: string, reason = ''): KubelatheError => {
    session.report('failed', reference, reason);
    return new KubelatheError('not-ready', `${displayName(reference)} ${problem}: ${reason}`, {
      location: member.origin(),
    });
  };

  let said: string | undefined;
  for await (const { object, gone } of tracker.follow(applied, Date.now() + timeout, stopping)) {
    // An object's last form counts even if it is gone, for a Job may be deleted the moment that it ends.
    const { state, message } = await checkHealth(
      session,
      gone ? { ...object, metadata: { ...object.metadata, deletionTimestamp: undefined } } : object,
    );
    if (state === 'failed') throw fail('failed', message);
    if (state === 'ready') {
      session.report('ready', reference, message);
      return true;
    }
    if (gone) throw fail('has an unknown outcome', 'it was deleted before it was seen to be ready');
    if (message !== said) session.report('waiting', reference, (said = message));
  }
  if (stopping.aborted) return false;
  throw fail(`is not ready after ${formatDuration(timeout)}`, said);
}

/** Resolves to true once a deleted object is gone, and to false if the run stops first. No finalizer is ever removed. */
export async function awaitGone(run: Run, deleted: LiveObject): Promise<boolean> {
  const { session, tracker, timeout, stopping } = run;
  const reference = referenceTo(deleted);
  let holds: string[] = [];
  for await (const { object, gone } of tracker.follow(deleted, Date.now() + timeout, stopping)) {
    if (gone) return true;
    const before = holds.join();
    holds = whatHolds(object);
    if (holds.join() !== before) session.report('deleting', reference, holds[0]);
  }
  if (stopping.aborted) return false;
  session.report('failed', reference, holds[0]);
  throw new KubelatheError('not-deleted', `${displayName(reference)} is still there after ${formatDuration(timeout)}`, {
    details: holds,
    hint: 'Whatever added a finalizer must remove it. Once it has, run the command again.',
  });
}

function whatHolds(object: LiveObject): string[] {
  const finalizers = (object.metadata.finalizers ?? []).map((finalizer) => `the finalizer ${finalizer} holds it`);
  const conditions = object.kind === 'Namespace' ? fieldAt(object, 'status', 'conditions') : undefined;
  const obstacles = Array.isArray(conditions)
    ? conditions.filter((condition) => fieldAt(condition, 'status') === 'True')
    : [];
  return [...finalizers, ...stringsAt(obstacles, ['message'])];
}
