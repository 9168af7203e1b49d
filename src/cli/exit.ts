export const EXIT = { done: 0, no: 1, couldNotRun: 2, differences: 3 } as const;

/** Ends the process once its output is written, even if a user's program has left a timer running. */
export async function exit(code: number): Promise<void> {
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((resolve) => stream.write('', resolve))),
  );
  process.exit(code);
}
