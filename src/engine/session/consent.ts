import { KubelatheError } from '../../base/errors.js';
import { Refusal } from '../model/errors.js';
import { keyOfReference } from '../model/live.js';
import { type Change, hasChanges, type Loss, type Plan } from '../model/results.js';
import { fullName, select, type Selection } from './selection.js';
import type { Session } from './session.js';

const FLAG = '--allow-data-loss';
const WOULD_LOSE = 'this would lose data, so it was not done';

export interface ConsentOptions {
  /**
   * Consent to the losses that the plan shows: PVCs, PersistentVolumes, and objects that are not the stack's. Name the
   * lost object, or the stack's object whose deletion cascades to it.
   */
  allowDataLoss?: Selection | undefined;
  /**
   * Asked before anything is written, with the losses that `allowDataLoss` does not cover, and again if the run learns
   * of more. Returning true accepts both. Without this function, a plan goes ahead unless it has such losses.
   */
  confirm?: ((plan: Plan, losses: readonly Loss[]) => boolean | Promise<boolean>) | undefined;
}

function keyOfLoss({ cause, object, uid, message }: Loss): string {
  return uid ?? (object ? keyOfReference(object) : `${keyOfReference(cause)} ${message}`);
}

/** What the user has agreed to in one run. */
export class Consent {
  readonly #session: Session;
  readonly #options: ConsentOptions;
  readonly #plan: Plan;
  readonly #accepted = new Map<string, Loss>();

  constructor(session: Session, plan: Plan, options: ConsentOptions) {
    this.#session = session;
    this.#plan = plan;
    this.#options = options;
  }

  /** Every loss that was shown and accepted. */
  get losses(): Loss[] {
    return [...this.#accepted.values()];
  }

  /** Says whether the run may write. Declining a plan that has changes is an error; declining one that only updates the inventory is not. */
  obtain(): Promise<boolean> {
    return this.#ask(this.#plan, this.#options.allowDataLoss, WOULD_LOSE);
  }

  /** For changes that the first plan could not show, because they waited for a `live()` value. */
  obtainForMore(changes: Change[], losses: readonly Loss[]): Promise<void> {
    return this.#askAgain(changes, losses, this.#options.allowDataLoss, WOULD_LOSE);
  }

  /** For losses that have arisen since the plan. `allowDataLoss` covers one only if it names the lost object itself. */
  obtainForNew(losses: readonly Loss[]): Promise<void> {
    const { allowDataLoss } = this.#options;
    const objects = losses.flatMap(({ object }) => object ?? []);
    const named = select(allowDataLoss !== true && allowDataLoss, objects, FLAG);
    const covered = objects.filter((object) => named.has(keyOfReference(object))).map(fullName);
    return this.#askAgain([], losses, covered, 'this would lose data that the plan did not show, so it was not done');
  }

  async #askAgain(
    changes: Change[],
    all: readonly Loss[],
    allowed: Selection | undefined,
    problem: string,
  ): Promise<void> {
    const losses = all.filter((loss) => !this.#accepted.has(keyOfLoss(loss)));
    if (changes.length + losses.length === 0) return;
    const plan = { ...this.#plan, changes, losses, outputs: [], warnings: [], unchecked: [], incomplete: undefined };
    this.#session.emit({ type: 'planned', plan });
    await this.#ask(plan, allowed, problem);
  }

  async #ask(plan: Plan, selection: Selection | undefined, problem: string): Promise<boolean> {
    const { confirm } = this.#options;
    const open = uncoveredLosses(plan, selection);
    if (confirm ? await confirm(plan, open) : open.length === 0) {
      for (const loss of plan.losses) this.#accepted.set(keyOfLoss(loss), loss);
      return true;
    }
    if (open.length === 0 && !hasChanges(plan)) return false;
    throw declined(open, problem);
  }
}

/** The losses of a plan that `allowDataLoss` does not cover. */
export function uncoveredLosses({ losses }: Plan, selection: Selection | undefined): Loss[] {
  const allowed = select(
    selection,
    losses.flatMap(({ cause, object = cause }) => [cause, object]),
    FLAG,
  );
  return losses.filter(
    ({ cause, object = cause }) => !allowed.has(keyOfReference(cause)) && !allowed.has(keyOfReference(object)),
  );
}

/** The error for a plan that was not accepted. `open` are its uncovered losses. */
export function declined(open: readonly Loss[], problem = WOULD_LOSE): KubelatheError {
  if (open.length === 0)
    return new KubelatheError('not-confirmed', 'the plan was not confirmed, so it was not carried out', {
      hint: 'To go ahead without being asked, pass --yes.',
    });
  const hint = `If that is what you want, run the command again with ${FLAG}=Kind/name for one object, or ${FLAG} for all.`;
  return new Refusal(
    'data-loss',
    problem,
    open.map(({ cause, message }) => [keyOfReference(cause), message]),
    { hint },
  );
}
