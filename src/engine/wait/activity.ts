/** One piece of a run's work: a write, a plan, or the wait for an object. */
export interface Work {
  /** Set while it waits for an object that cannot become ready by itself. */
  isStuck: boolean;
}

/** A run's work in progress. While any is not stuck, it may yet fix a pod that crashes or lacks a ConfigMap or Secret. */
export class Activity {
  readonly startedAt = Date.now();
  #lastChangeAt: number | undefined;
  readonly #works = new Set<Work>();

  /** When the run last wrote an object, or saw one become ready. */
  get lastChangeAt(): number | undefined {
    return this.#lastChangeAt;
  }

  /** Whether all that the run still does is wait for objects that are stuck. */
  get isIdle(): boolean {
    for (const { isStuck } of this.#works) if (!isStuck) return false;
    return true;
  }

  noteChange(): void {
    this.#lastChangeAt = Date.now();
  }

  async during<T>(perform: (work: Work) => Promise<T>): Promise<T> {
    const work = { isStuck: false };
    this.#works.add(work);
    try {
      return await perform(work);
    } finally {
      this.#works.delete(work);
    }
  }
}
