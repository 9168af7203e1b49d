/**
 * `options()` marks the object that it is given, which may be shared by every run of a long-lived process. So a mark
 * that is made while a program declares its objects is seen by that declaration alone.
 */

import { type LoadContext, shared } from '../load-context.js';

/** The stack frames that run a module's top level: Node.js's two loaders, and esbuild's wrappers in a bundle. */
const MODULE_FRAME = /^ +at (?:ModuleJob\w*\.run\w*|Module\._compile|__init|__require\d*) /m;

/** Sets a property for the current declaration only or, outside one, permanently. `{ ...copy }` copies the current value. */
export function mark(target: object, key: PropertyKey, value: unknown): void {
  const existing = Object.getOwnPropertyDescriptor(target, key);
  if (shared.storage?.getStore() && !existing?.set) {
    let lasting: unknown = existing?.value;
    const byDeclaration = new WeakMap<LoadContext, unknown>();
    Object.defineProperty(target, key, {
      enumerable: true,
      configurable: true,
      get() {
        const context = shared.storage?.getStore();
        return context && byDeclaration.has(context) ? byDeclaration.get(context) : lasting;
      },
      set(given: unknown) {
        const context = shared.storage?.getStore();
        if (context) byDeclaration.set(context, given);
        else lasting = given;
      },
    });
  }
  Object.assign(target, { [key]: value });
}

/** Runs work that sets marks. A module imported during a declaration runs only once, so its top-level marks are permanent. */
export function marking<T>(work: () => T): T {
  const { storage } = shared;
  return storage?.getStore() && isLoadingModule() ? storage.run(undefined, work) : work();
}

function isLoadingModule(): boolean {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = Infinity;
  const { stack = '' } = new Error();
  Error.stackTraceLimit = stackTraceLimit;
  return MODULE_FRAME.test(stack);
}
