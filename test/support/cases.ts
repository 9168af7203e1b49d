/** For a test whose cases are known only once it runs, or are counted together. */

/** Runs `work` on every case, so many at once. It returns the results as they came, or throws all the failures. */
export async function concurrently(cases, atOnce, work) {
  const [waiting, results, failures] = [cases.values(), [], []];
  async function worker() {
    for (const each of waiting) {
      await work(each).then(
        (result) => results.push(result),
        (error) => failures.push(error),
      );
    }
  }
  await Promise.all(Array.from({ length: atOnce }, worker));
  if (failures.length > 0) throw new AggregateError(failures);
  return results;
}

/** Gives `work` a function like `onTestFinished`, whose callbacks run as soon as `work` has ended. */
export async function withCleanup(work) {
  const callbacks = [];
  try {
    return await work((callback) => callbacks.push(callback));
  } finally {
    for (const callback of callbacks) callback();
  }
}
