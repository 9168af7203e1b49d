import { formatDuration, parseDuration } from '../../base/duration.js';
import { KubelatheError } from '../../base/errors.js';
import { stringsAt } from '../../objects/field-path.js';
import { displayName, isKind } from '../../objects/identity.js';
import { fieldAt } from '../../objects/object.js';
import { UNSEEN } from '../kinds/conditions.js';
import { healthOf } from '../kinds/health.js';
import type { DesiredObject } from '../model/desired.js';
import { type LiveObject, referenceTo } from '../model/live.js';
import type { Work } from './activity.js';
import type { WaitContext } from './context.js';
import type { Diagnosis } from './diagnose.js';
import { graceForEarlierFailure } from './earlier-failure.js';
import { checkReadiness, isJudgedByProgram } from './ready.js';
import { WaitReporter } from './reporter.js';
import { isSilent, isUnverified, UNVERIFIED } from './unverified.js';

/** Most objects are ready by then, and cost no look at their pods. */
const DIAGNOSIS_DELAY = 1000;
/** A task whose pod has not started for so long is replaced. Its next version may be what mends the cause. */
const TASK_START_GRACE = 15_000;

function timeoutOf(run: WaitContext, { policy }: DesiredObject): number {
  return policy.timeout === undefined ? run.timeout : parseDuration(policy.timeout);
}

/**
 * Resolves to the live object once it is ready. Throws if that takes too
 * long, or if waiting cannot help. `isWritten` says whether this run wrote the object.
 */
export async function awaitReady(
  run: WaitContext,
  desired: DesiredObject,
  applied: LiveObject,
  isWritten = true,
): Promise<LiveObject> {
  const { session, activity, firstStatus, stopping } = run;
  const started = Date.now();
  firstStatus.unverified.delete(desired.key);
  if (isJudgedByProgram(session, desired) || !isSilent(applied)) {
    return activity.during(async (work) =>
      (await checkReadiness(session, desired, applied)).state === 'ready'
        ? applied
        : followUntilReady(run, desired, { applied, isWritten, started }, work),
    );
  }
  // The controller of an unchanged object has had its time in an earlier run.
  const answered = isWritten && (await firstStatus.track(desired.key, awaitFirstStatus(run, desired, applied)));
  if (answered)
    return activity.during((work) =>
      followUntilReady(run, desired, { applied: answered, isWritten: false, started }, work),
    );
  stopping.throwIfAborted();
  if (await isUnverified(session, applied)) {
    firstStatus.unverified.set(desired.key, referenceTo(applied));
    if (isWritten) session.report('ready', referenceTo(applied), UNVERIFIED);
  }
  return applied;
}

/**
 * Resolves to a custom resource once it has a status, or to `undefined` if none comes. The time runs from the run's last
 * change, since the controller itself may be among what is still on its way.
 */
async function awaitFirstStatus(
  run: WaitContext,
  desired: DesiredObject,
  applied: LiveObject,
): Promise<LiveObject | undefined> {
  const { session, watcher, activity, firstStatus, stopping } = run;
  const started = Date.now();
  if (firstStatus.time === 0 || !(await isUnverified(session, applied))) return undefined;
  let isSaid = false;
  for await (const { object, gone } of watcher.follow(applied, started + timeoutOf(run, desired), stopping)) {
    if (gone || object.metadata.deletionTimestamp) break;
    if (!isSilent(object)) return object;
    if (activity.isIdle && Date.now() >= (activity.lastChangeAt ?? started) + firstStatus.time) break;
    if (isSaid || Date.now() - started < DIAGNOSIS_DELAY) continue;
    session.report('waiting', referenceTo(applied), firstStatus.waitingMessage);
    isSaid = true;
  }
  return undefined;
}

async function followUntilReady(
  run: WaitContext,
  desired: DesiredObject,
  { applied, isWritten, started }: { applied: LiveObject; isWritten: boolean; started: number },
  work: Work,
): Promise<LiveObject> {
  const { session, watcher, diagnoser, activity, stopping } = run;
  const [reference, timeout] = [referenceTo(applied), timeoutOf(run, desired)];
  const reporter = new WaitReporter(session, diagnoser, reference);
  let [before, last] = [applied, applied];
  const failure = async (problem: string, reason = ''): Promise<KubelatheError> => {
    session.report('failed', reference, reason);
    const details = (await diagnoser.explain(last)).filter((line) => line !== reason);
    return new KubelatheError('not-ready', `${displayName(reference)} ${problem}: ${reason}`, {
      location: desired.origin(),
      details,
    });
  };

  for await (const { object, gone } of watcher.follow(applied, started + timeout, stopping)) {
    // An object's last form counts even if it is gone, for a Job may be deleted the moment that it ends.
    last = gone ? { ...object, metadata: { ...object.metadata, deletionTimestamp: undefined } } : object;
    const health = await checkReadiness(session, desired, last);
    const message = health.message && session.secrets.message(health.message);
    if (health.state === 'ready') {
      activity.noteChange();
      session.report('ready', reference, message);
      return last;
    }
    // Once the controller has reported progress, any failure is news.
    if (health.state === 'progressing' && health !== UNSEEN) before = last;
    const hasRunChanged = activity.lastChangeAt !== undefined;
    const grace =
      health.state === 'failed' ? graceForEarlierFailure(last, { before, isWritten, hasRunChanged }) : Infinity;
    if (grace === undefined) throw await failure('failed', message);
    if (gone) throw await failure('has an unknown outcome', 'it was deleted before it was seen to be ready');

    const waited = Date.now() - started;
    const diagnosis = waited >= DIAGNOSIS_DELAY ? await diagnoser.examine(last) : undefined;
    const hasFailedForGood = waited >= Math.max(grace, DIAGNOSIS_DELAY);
    work.isStuck = hasFailedForGood || diagnosis?.isStuck === true;
    if (hasFailedForGood && activity.isIdle) throw await failure('failed', message);
    // A function of the program may well be content with some pods down.
    if (diagnosis && !isJudgedByProgram(session, desired) && givesUp(run, diagnosis))
      throw await failure('failed', diagnosis.message);
    await reporter.say(health.state === 'failed' ? `${message} (reported before this run)` : message, diagnosis);
  }
  stopping.throwIfAborted();
  throw await failure(`is not ready after ${formatDuration(timeout)}`, reporter.lastMessage);
}

function givesUp({ failFast, activity }: WaitContext, { problem, isStuck }: Diagnosis): boolean {
  if (failFast && !problem.isRoutine) return true;
  // Nothing that another object does can mend a name.
  return isStuck && (activity.isIdle || problem.cause === 'invalid-image');
}

/** Resolves once a Job has ended, or its pod has turned out not to start. */
export async function awaitEnd(run: WaitContext, desired: DesiredObject, job: LiveObject): Promise<void> {
  if (healthOf(job).state !== 'progressing' || job.metadata.deletionTimestamp) return;
  const timeout = timeoutOf(run, desired);
  run.session.report('waiting', referenceTo(job), 'its last run has not ended');
  let blockedSince: number | undefined;
  for await (const { object, gone } of run.watcher.follow(job, Date.now() + timeout, run.stopping)) {
    if (gone || healthOf(object).state !== 'progressing') return;
    const diagnosis = fieldAt(object, 'status', 'ready') ? undefined : await run.diagnoser.examine(object);
    const isBlocked = diagnosis !== undefined && !diagnosis.problem.log && !diagnosis.problem.isRoutine;
    blockedSince = isBlocked ? (blockedSince ?? Date.now()) : undefined;
    if (blockedSince !== undefined && (diagnosis?.isStuck || Date.now() - blockedSince >= TASK_START_GRACE)) return;
  }
  run.stopping.throwIfAborted();
  throw new KubelatheError(
    'not-ready',
    `${displayName(desired.identity)} is still running after ${formatDuration(timeout)}`,
    {
      location: desired.origin(),
      hint: 'A task is never replaced while it runs. Run the command again once it has ended, or delete the Job.',
    },
  );
}

/** Resolves once a deleted object is gone. No finalizer is ever removed. */
export async function awaitGone(run: WaitContext, deleted: LiveObject): Promise<void> {
  const { session, watcher, timeout, stopping } = run;
  const reference = referenceTo(deleted);
  let holds: string[] = [];
  for await (const { object, gone } of watcher.follow(deleted, Date.now() + timeout, stopping)) {
    if (gone) return;
    const before = holds.join();
    holds = whatHolds(object);
    if (holds.join() !== before) session.report('deleting', reference, holds[0]);
  }
  stopping.throwIfAborted();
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
