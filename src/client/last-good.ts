/**
 * For a file that is replaced while a client runs, and may be missing or half written at any one moment. `read` is called
 * at once, and may throw then. Each later call reads again, and returns the last good value if that fails.
 */
export function lastGood<T>(read: () => T): () => T {
  let value = read();
  return () => {
    try {
      value = read();
    } catch {
      // The next call tries again.
    }
    return value;
  };
}
