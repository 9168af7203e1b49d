import { KubelatheError } from '../objects/errors.js';
import { keyOfReference } from './live.js';
import type { Loss, Plan } from './results.js';
import { select, type Selection } from './selection.js';

export interface ConsentOptions {
  /** Consent to lose claims, volumes and objects that are not the stack's, named or through the member that takes them along. */
  allowDataLoss?: Selection | undefined;
  /**
   * Asked before anything is written, with the losses that `allowDataLoss` does not cover, and again if the run learns
   * of more. Returning true accepts both. Without this function, a plan goes ahead unless it has such losses.
   */
  confirm?: ((plan: Plan, losses: readonly Loss[]) => boolean | Promise<boolean>) | undefined;
}

export function keyOfLoss({ cause, object, message }: Loss): string {
  return `${keyOfReference(cause)} ${object ? keyOfReference(object) : message}`;
}

/** Says whether the run may write. Declining a plan that has changes is an error; declining mere bookkeeping is not. */
export async function obtainConsent(plan: Plan, { allowDataLoss, confirm }: ConsentOptions): Promise<boolean> {
  const named = plan.losses.flatMap(({ cause, object = cause }) => [cause, object]);
  const allowed = select(allowDataLoss, named, '--allow-data-loss');
  const losses = plan.losses.filter(
    ({ cause, object = cause }) => !allowed.has(keyOfReference(cause)) && !allowed.has(keyOfReference(object)),
  );
  if (confirm ? await confirm(plan, losses) : losses.length === 0) return true;
  if (losses.length > 0) {
    throw new KubelatheError('data-loss', 'this would lose data, so it was not done', {
      details: losses.map(({ message }) => message),
      hint: 'If that is what you want, pass --allow-data-loss, or --allow-data-loss=Kind/name for one object.',
    });
  }
  if (plan.changes.length === 0) return false;
  throw new KubelatheError('not-confirmed', 'the plan was not confirmed, so it was not carried out', {
    hint: 'To go ahead without being asked, pass --yes.',
  });
}
