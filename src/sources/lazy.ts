/** A source, such as `helm()`, is called when its program is imported, but can work only once the load context is known. */

import { dirname, isAbsolute } from 'node:path';
import { fileURLToPath } from 'node:url';
import { amended, isKubelatheError, type SourceLocation } from '../base/errors.js';
import type { InstallOptions } from '../binaries/install.js';
import { LAZY_THEN, type LoadContext, shared, trackLoadContexts } from '../program/load-context.js';

const storage = trackLoadContexts();

/** A promise that starts its work when it is first awaited, once for each load context. */
class Lazy<T> implements Promise<T> {
  readonly [Symbol.toStringTag] = 'Promise';
  readonly #work: () => Promise<T>;
  readonly #results = new WeakMap<object, Promise<T>>();

  constructor(work: () => Promise<T>) {
    this.#work = work;
  }

  // oxlint-disable-next-line unicorn/no-thenable -- to be awaited is its purpose
  then<A = T, B = never>(
    onValue?: ((value: T) => A | PromiseLike<A>) | null,
    onError?: ((reason: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    return this.#start().then(onValue, onError);
  }

  catch<B = never>(onError?: ((reason: unknown) => B | PromiseLike<B>) | null): Promise<T | B> {
    return this.#start().catch(onError);
  }

  finally(onEnd?: (() => void) | null): Promise<T> {
    return this.#start().finally(onEnd);
  }

  [LAZY_THEN]<A>(change: (value: T) => A): Promise<A> {
    return new Lazy(() => this.then(change));
  }

  #start(): Promise<T> {
    const key = storage.getStore() ?? this;
    const result = this.#results.get(key) ?? this.#work();
    this.#results.set(key, result);
    return result;
  }
}

export interface Call {
  /** The folder of the calling file. */
  folder: string;
  tools: InstallOptions;
}

/** `source` is the function that the program called. An error with no location of its own points at that call. */
export function lazily<T>(source: (...args: never[]) => unknown, work: (call: Call) => Promise<T>): Promise<T> {
  const location = callerOf(source);
  const folder = location ? dirname(location.file) : process.cwd();
  return new Lazy(() => {
    const { report, signal } = storage.getStore() ?? {};
    return work({
      folder,
      tools: { env: process.env, signal, onProgress: (message) => report?.('note', message) },
    }).catch((error: unknown) => {
      throw isKubelatheError(error) && !error.location ? amended(error, { location }) : error;
    });
  });
}

/** If there is no load context yet, as under a top-level `await`, tells the loader to run the program again with one. */
export function loadContext(): LoadContext {
  const context = storage.getStore();
  if (!context) shared.guesses++;
  return context ?? { namespace: 'default' };
}

function callerOf(source: (...args: never[]) => unknown): SourceLocation | undefined {
  const holder: { stack?: string } = {};
  Error.captureStackTrace(holder, source);
  const frame =
    holder.stack
      ?.split('\n')
      .slice(1)
      .find((line) => /:\d+:\d+\)?$/.test(line)) ?? '';
  const [inProgram] = [...shared.locators].flatMap((locate) => locate(frame) ?? []);
  const [, place = '', line] = /(?:\(|at (?:async )?(?!.*\())(.+):(\d+):\d+\)?$/.exec(frame) ?? [];
  const file = place.startsWith('file:') ? fileURLToPath(place) : place;
  return inProgram ?? (isAbsolute(file) ? { file, line: Number(line) } : undefined);
}
