import { hasStatus } from '../../client/api-error.js';
import type { LiveObject } from '../model/live.js';
import type { Session } from '../session/session.js';

/** How often a write is tried when others keep writing the same object. */
export const CONFLICT_ATTEMPTS = 6;

/**
 * Repeats a write that carries a precondition, with a fresh read after each 409. If the object has been deleted or recreated
 * by then, the result is that of `onGone`, which by default throws the 409.
 */
export async function retryOnConflict<T>(
  { client }: Session,
  seen: LiveObject,
  write: (live: LiveObject, isLast: boolean) => Promise<T>,
  { signal, onGone }: { signal?: AbortSignal | undefined; onGone?: () => T },
): Promise<T> {
  for (let [live, attempt] = [seen, 1]; ; attempt++) {
    try {
      return await write(live, attempt === CONFLICT_ATTEMPTS);
    } catch (error) {
      if (!hasStatus(error, 409) || attempt === CONFLICT_ATTEMPTS) throw error;
      const fresh: LiveObject | undefined = await client.find(seen, seen.metadata, { signal });
      if (fresh?.metadata.uid === seen.metadata.uid) live = fresh;
      else if (onGone) return onGone();
      else throw error;
    }
  }
}
