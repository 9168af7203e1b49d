import { setTimeout as sleep } from 'node:timers/promises';

export type Outcome = 'again' | 'done';

/**
 * Calls a handler for each key that is added: different keys concurrently, and one key never twice at once. A key that is
 * added during its call is handled once more. A call that throws or returns `again` is repeated after `retryDelay`.
 */
export class WorkQueue {
  readonly #handle: (key: string) => Promise<Outcome>;
  readonly #retryDelay: number;
  readonly #dirty = new Set<string>();
  readonly #processing = new Set<string>();

  constructor(handle: (key: string) => Promise<Outcome>, retryDelay: number) {
    this.#handle = handle;
    this.#retryDelay = retryDelay;
  }

  add(key: string): void {
    this.#dirty.add(key);
    if (!this.#processing.has(key)) void this.#process(key);
  }

  async #process(key: string): Promise<void> {
    this.#processing.add(key);
    while (this.#dirty.delete(key)) {
      const outcome = await this.#handle(key).catch(() => 'again');
      if (outcome === 'done' || this.#dirty.has(key)) continue;
      this.#dirty.add(key);
      await sleep(this.#retryDelay);
    }
    this.#processing.delete(key);
  }
}
