import { formatDuration, parseDuration } from '../../objects/duration.js';
import { KubelatheError } from '../../objects/errors.js';
import { displayName, isKind } from '../../objects/identity.js';
import { fieldAt } from '../../objects/object.js';
import { stringsAt } from '../../objects/pod-spec.js';
import { type LiveObject, referenceTo } from '../live.js';
import type { Member } from '../members.js';
import type { Run } from '../run.js';
import { checkReadiness } from './health.js';
import { healthOf } from './readiness.js';

/** Most objects are ready by then, and cost no look at their pods. */
const DIAGNOSIS_DELAY = 1000;

function timeoutOf(run: Run, { tuning }: Member): number {
  return tuning.timeout === undefined ? run.timeout : parseDuration(tuning.timeout);
}

/** Resolves to a member's object once that is ready, or to `undefined` if the run stops first. Throws if it fails or takes too long. */
export async function awaitReady(run: Run, member: Member, applied: LiveObject): Promise<LiveObject | undefined> {
  const { session, tracker, diagnoser, stopping } = run;
  if ((await checkReadiness(session, member, applied)).state === 'ready') return applied;
  const [reference, timeout, started] = [referenceTo(applied), timeoutOf(run, member), Date.now()];
  let [last, said]: [LiveObject, string | undefined] = [applied, undefined];
  const failure = async (problem: string, reason = ''): Promise<KubelatheError> => {
    session.report('failed', reference, reason);
    const details = (await diagnoser.explain(last)).filter((line) => line !== reason);
    return new KubelatheError('not-ready', `${displayName(reference)} ${problem}: ${reason}`, {
      location: member.origin(),
      details,
    });
  };

  for await (const { object, gone } of tracker.follow(applied, started + timeout, stopping)) {
    // An object's last form counts even if it is gone, for a Job may be deleted the moment that it ends.
    last = gone ? { ...object, metadata: { ...object.metadata, deletionTimestamp: undefined } } : object;
    const health = await checkReadiness(session, member, last);
    const message = health.message && session.secrets.message(health.message);
    if (health.state === 'failed') throw await failure('failed', message);
    if (health.state === 'ready') {
      session.report('ready', reference, message);
      return last;
    }
    if (gone) throw await failure('has an unknown outcome', 'it was deleted before it was seen to be ready');
    const diagnosis = Date.now() - started >= DIAGNOSIS_DELAY ? await diagnoser.examine(last) : undefined;
    if (diagnosis?.isFinal && typeof member.tuning.wait !== 'function')
      throw await failure('failed', diagnosis.message);
    if ((diagnosis?.message ?? message) !== said)
      session.report('waiting', reference, (said = diagnosis?.message ?? message));
  }
  if (stopping.aborted) return undefined;
  throw await failure(`is not ready after ${formatDuration(timeout)}`, said);
}

/** Resolves to true once a task's last run is over or can never start, and to false if the run stops first. */
export async function awaitEnd(run: Run, member: Member, job: LiveObject): Promise<boolean> {
  if (healthOf(job).state !== 'progressing' || job.metadata.deletionTimestamp) return true;
  const timeout = timeoutOf(run, member);
  run.session.report('waiting', referenceTo(job), 'its last run has not ended');
  for await (const { object, gone } of run.tracker.follow(job, Date.now() + timeout, run.stopping)) {
    if (gone || healthOf(object).state !== 'progressing') return true;
    if (!fieldAt(object, 'status', 'ready') && (await run.diagnoser.examine(object))?.isFinal) return true;
  }
  if (run.stopping.aborted) return false;
  throw new KubelatheError(
    'not-ready',
    `${displayName(member.identity)} is still running after ${formatDuration(timeout)}`,
    {
      location: member.origin(),
      hint: 'A task is never replaced while it runs. Run the command again once it has ended, or delete the Job.',
    },
  );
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
  const conditions = isKind(object, 'Namespace') ? fieldAt(object, 'status', 'conditions') : undefined;
  const obstacles = Array.isArray(conditions)
    ? conditions.filter((condition) => fieldAt(condition, 'status') === 'True')
    : [];
  return [...finalizers, ...stringsAt(obstacles, ['message'])];
}
