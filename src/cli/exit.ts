export const EXIT = { done: 0, no: 1, couldNotRun: 2, differences: 3 } as const;

/** Ends the process once its output is written, even if a user's program has left a timer running. */
export async function exit(code: number): Promise<void> {
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((resolve) => stream.write('', resolve))),
  );
  process.off('exit', refuseEarlyEnd);
  process.exit(code);
}

/** A command that was cut short, as by `process.exit(0)` in a user's program, must not pass for a success. */
export function refuseEarlyEnd(code: number): void {
  if (code !== EXIT.done) return;
  process.stderr.write('error: the process ended before the command was done. Does the program call process.exit()?\n');
  process.exitCode = EXIT.couldNotRun;
}
