import { setTimeout as sleep } from 'node:timers/promises';

const FIRST_DELAY = 50;
const LONGEST_DELAY = 1000;

/** Asks with growing pauses, for what no watch can tell. Resolves to false if the time runs out. */
export async function poll(
  isDone: (waited: number) => Promise<boolean>,
  timeout: number,
  signal: AbortSignal,
): Promise<boolean> {
  const started = Date.now();
  for (let delay = FIRST_DELAY; !(await isDone(Date.now() - started)); delay = Math.min(delay * 2, LONGEST_DELAY)) {
    const left = started + timeout - Date.now();
    if (left <= 0) return false;
    await sleep(Math.min(delay, left), undefined, { signal }).catch(() => signal.throwIfAborted());
  }
  return true;
}
