import { formatDuration } from '../../base/duration.js';
import { KubelatheError } from '../../base/errors.js';
import { canonicalJson } from '../../base/json.js';
import type { FieldPath } from '../../objects/field-path.js';
import type { IdentityKey } from '../../objects/identity.js';
import type { ReferenceTarget } from '../../objects/reference.js';
import { partOf, type Unknown } from '../../program/resolve/answers.js';
import { findTarget } from '../desired/scope.js';
import { mayComeLater } from '../plan/references.js';
import type { Step } from '../plan/types.js';
import { readTarget } from '../ssa/read.js';
import { poll } from '../wait/poll.js';
import type { Applier } from './apply-all.js';
import type { Run } from './run.js';

/** A shorter wait is not reported. */
const QUIET_TIME = 700;

/** Each unknown value once. */
export function distinctUnknowns(unknowns: readonly Unknown[]): Unknown[] {
  return [...new Map(unknowns.map((unknown) => [canonicalJson(unknown.awaits ?? unknown.reason), unknown])).values()];
}

/** Resolves once at least one of some values has come. */
export async function awaitAnyValue(
  run: Run,
  unknowns: readonly Unknown[],
  steps: ReadonlyMap<IdentityKey, Step>,
  applier: Pick<Applier, 'isApplied' | 'ready'>,
): Promise<void> {
  const { session, stopping } = run;
  const distinct = distinctUnknowns(unknowns);
  const due = distinct.flatMap(({ reason, awaits }) => {
    const step = awaits && findTarget(session, steps, awaits.target);
    const applied = step !== undefined && applier.isApplied(step.desired.key);
    // An object that this run has yet to write still holds its old value, which is not the awaited one.
    const isPremature = step && !applied && (step.live !== undefined || step.desired.policy.role !== 'patch');
    return awaits && !isPremature ? { ...awaits, reason, key: applied ? step.desired.key : undefined } : [];
  });
  if (due.length === 0) {
    const details = distinct.map(({ reason }) => reason);
    throw new KubelatheError('unresolved', 'nothing in this run can supply some values', { details });
  }
  await Promise.all(due.flatMap(({ key }) => (key === undefined ? [] : applier.ready(key))));

  stopping.throwIfAborted();
  if (due.every(({ key, path }) => key === undefined || mayComeLater(path)))
    await run.activity.during(() => pollForValue(run, due));
}

async function pollForValue(
  { session, stopping, timeout }: Run,
  due: readonly { target: ReferenceTarget; path: FieldPath; reason: string }[],
): Promise<void> {
  const reasons = due.map(({ reason }) => reason);
  const unsaid = [...reasons];
  const hasCome = async (waited: number): Promise<boolean> => {
    const values = await Promise.all(
      due.map(async ({ target, path }) => partOf(await readTarget(session, target), path)),
    );
    if (values.some((value) => value !== undefined)) return true;
    for (const reason of waited >= QUIET_TIME ? unsaid.splice(0) : [])
      session.emit({ type: 'note', message: `Waiting: ${reason}.` });
    return false;
  };
  if (!(await poll(hasCome, timeout, stopping)))
    throw new KubelatheError('not-ready', `some values are still missing after ${formatDuration(timeout)}`, {
      details: reasons,
    });
}
