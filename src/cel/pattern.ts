import { createRequire } from 'node:module';
import type * as re2 from 're2js';

export type Pattern = re2.RE2JS;

const compiled = new Map<string, Pattern | undefined>();
const MOST_KEPT = 10_000;

/** Compiles a regular expression with RE2, as Go does, or returns `undefined` if it is invalid. RE2 loads on first use. */
export function compilePattern(source: string): Pattern | undefined {
  if (!compiled.has(source)) {
    const { RE2JS, RE2JSException } = createRequire(import.meta.url)('re2js') as typeof re2;
    if (compiled.size >= MOST_KEPT) compiled.clear();
    try {
      compiled.set(source, RE2JS.compile(source));
    } catch (error) {
      if (!(error instanceof RE2JSException)) throw error;
      compiled.set(source, undefined);
    }
  }
  return compiled.get(source);
}
