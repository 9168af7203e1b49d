/** An expression is wrong, or fails on these values. `&&`, `||` and the macros may absorb it. */
export class CelError extends Error {}

/** An evaluation has exceeded its cost budget. No operator or macro absorbs this error. */
export class CostExceeded extends Error {}

/** An expression calls a function that this evaluator lacks, so its outcome is not known. */
export class Unsupported extends Error {}

export function fail(message: string): never {
  throw new CelError(message);
}
