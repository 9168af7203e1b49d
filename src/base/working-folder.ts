/**
 * A process has one working folder, and a Pulumi program needs it to be the project's. While a program has it, the
 * relative paths of the user's environment still mean the folder that the command was run in.
 */

import { resolve } from 'node:path';

interface Loan {
  /** The folder to go back to. */
  from: string | undefined;
  users: number;
}

/** The command line is a bundle with its own copy of this module. */
const loan = ((globalThis as Record<symbol, Loan | undefined>)[Symbol.for('kubelathe.working-folder')] ??= {
  from: undefined,
  users: 0,
});

/** The folder that the command was run in. */
export function workingFolder(): string {
  return loan.from ?? '.';
}

export function fromWorkingFolder(...paths: string[]): string {
  return resolve(workingFolder(), ...paths);
}

/** Makes a folder the process's working folder until `work` ends. Calls that overlap must name the same folder. */
export async function inFolder<T>(folder: string, work: () => Promise<T>): Promise<T> {
  const from = loan.from ?? process.cwd();
  if (loan.users === 0) process.chdir(folder);
  loan.from = from;
  loan.users++;
  try {
    return await work();
  } finally {
    if (--loan.users === 0) {
      loan.from = undefined;
      process.chdir(from);
    }
  }
}
