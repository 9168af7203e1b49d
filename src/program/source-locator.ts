import type { SourceLocation } from '../base/errors.js';

/** Maps a program's errors and objects to lines of the user's source files. */
export interface SourceLocator {
  /** Runs more of the user's code, such as an exported function. */
  run<T>(work: () => Promise<T>): Promise<T>;
  originOf(object: object): () => SourceLocation;
}

/** For a program that the caller imported itself. */
export const IN_MEMORY: SourceLocator = { run: (work) => work(), originOf: () => () => ({ file: 'the program' }) };
