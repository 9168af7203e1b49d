/** Decides what a caller's abort signal does: it ends an operation at once, unless that operation has begun to write. */

import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { untilAborted } from '../../base/abort.js';
import { KubelatheError } from '../../base/errors.js';

/** How long interrupted work gets to delete its temporary files. A program's own code may ignore the signal for ever. */
const CLEANUP_GRACE = 250;

export class Interruption {
  readonly #requested: AbortSignal | undefined;
  readonly #controller = new AbortController();
  #isDeferred = false;
  readonly #check = (): void => {
    if (this.#requested?.aborted && !this.#isDeferred)
      this.#controller.abort(
        new KubelatheError('interrupted', 'stopped on request, before any change', { cause: this.#requested.reason }),
      );
  };

  constructor(requested: AbortSignal | undefined) {
    this.#requested = requested;
    setMaxListeners(0, this.signal);
  }

  /** For every request and child process. It also aborts when the operation ends, so that none outlives it. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Called before a write. From then on the run handles the caller's signal itself, and saves the state before it stops. */
  defer(): void {
    this.#isDeferred = true;
  }

  /** Called when an operation goes back to planning, with the lock released. */
  allow(): void {
    this.#isDeferred = false;
    this.#check();
  }

  /** Runs the operation. */
  async during<T>(operation: () => Promise<T>): Promise<T> {
    this.#check();
    this.signal.throwIfAborted();
    this.#requested?.addEventListener('abort', this.#check);
    const work = operation();
    try {
      return await untilAborted(work, this.signal);
    } catch (error) {
      if (this.signal.aborted) await untilSettled(work);
      throw error;
    } finally {
      this.#requested?.removeEventListener('abort', this.#check);
      this.#controller.abort(new KubelatheError('interrupted', 'the operation has ended'));
    }
  }
}

async function untilSettled(work: Promise<unknown>): Promise<void> {
  const timer = new AbortController();
  await Promise.race([work, sleep(CLEANUP_GRACE, undefined, { signal: timer.signal })]).catch(() => {});
  timer.abort();
}
