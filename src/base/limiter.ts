/** Runs a task once fewer than the limit are running. */
export interface Limiter {
  <T>(task: () => Promise<T>): Promise<T>;
  /** For a running task that waits for another task: its place is free meanwhile, so that the two cannot deadlock. */
  outside<T>(awaited: Promise<T>): Promise<T>;
}

export function limiter(limit: number): Limiter {
  const waiting: (() => void)[] = [];
  let next = 0;
  let running = 0;
  const enter = (): Promise<void> | undefined => {
    if (running >= limit) return new Promise((resolve) => waiting.push(resolve));
    running++;
    return undefined;
  };
  const leave = (): void => {
    if (next < waiting.length) waiting[next++]?.();
    else running--;
  };
  const run = async <T>(task: () => Promise<T>): Promise<T> => {
    const turn = enter();
    if (turn) await turn;
    try {
      return await task();
    } finally {
      leave();
    }
  };
  const outside = <T>(awaited: Promise<T>): Promise<T> => {
    leave();
    return awaited.finally(enter);
  };
  return Object.assign(run, { outside });
}
