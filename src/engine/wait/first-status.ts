import { formatDuration } from '../../base/duration.js';
import { displayName, type IdentityKey } from '../../objects/identity.js';
import type { ObjectReference } from '../model/results.js';

/** How long controllers have to write a first status, in milliseconds. */
const FIRST_STATUS_TIME = 5000;
const MOST_NAMED = 3;

/** A run's waits for the first status of custom resources, which share one time budget. */
export class FirstStatusWaits {
  readonly time: number;
  /** The objects whose status no controller has written. */
  readonly unverified = new Map<IdentityKey, ObjectReference>();
  readonly #pending = new Map<IdentityKey, Promise<unknown>>();
  /** How much longer dependents may be blocked, in milliseconds. It runs down only while one is. */
  #budget: number;
  #heldUp = 0;
  #heldUpSince = 0;

  constructor(time = FIRST_STATUS_TIME) {
    this.time = time;
    this.#budget = time;
  }

  track<T>(key: IdentityKey, wait: Promise<T>): Promise<T> {
    const end = (): boolean => this.#pending.delete(key);
    this.#pending.set(key, wait.then(end, end));
    return wait;
  }

  /** Blocks a dependent of an object that has no status yet. Resolves to true if the budget runs out first. */
  async outlastsBudget(key: IdentityKey): Promise<boolean> {
    const pending = this.#pending.get(key);
    if (!pending) return false;
    if (this.#heldUp++ === 0) this.#heldUpSince = Date.now();
    let timer: NodeJS.Timeout | undefined;
    const expiry = new Promise<true>((resolve) => {
      timer = setTimeout(resolve, Math.max(this.#heldUpSince + this.#budget - Date.now(), 0), true);
    });
    const hasExpired = await Promise.race([expiry, pending.then(() => false)]);
    clearTimeout(timer);
    if (--this.#heldUp === 0) this.#budget -= Date.now() - this.#heldUpSince;
    return hasExpired;
  }

  get waitingMessage(): string {
    return `it has no status yet; its controller has ${formatDuration(this.time)} after the run's last change`;
  }
}

export function describeUnverified(objects: readonly ObjectReference[]): string {
  const names = objects.slice(0, MOST_NAMED).map(displayName).join(', ');
  const more = objects.length > MOST_NAMED ? ` and ${objects.length - MOST_NAMED} more` : '';
  return `Left unverified, since no controller has written a status: ${names}${more}.`;
}
