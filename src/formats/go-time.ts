/** Dates, RFC 3339 timestamps and durations, parsed as Go's `time` package parses them. */

const TIMESTAMP = /^(\d{4}-\d\d-\d\d)T(?:[01]?\d|2[0-3]):[0-5]\d:[0-5]\d(?:[.,]\d+)?(?:Z|[+-]\d\d:\d\d)$/;

const DURATION = /^[+-]?(?:0|(?:(?:\d+(?:\.\d*)?|\.\d+)(?:ns|[uµμ]s|ms|s|m|h))+)$/;

const NANOSECONDS: Record<string, number> = { ns: 1, ms: 1e6, s: 1e9, m: 6e10, h: 3.6e12 };

export function isDate(text: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text);
}

export function isTimestamp(text: string): boolean {
  return isDate(TIMESTAMP.exec(text)?.[1] ?? '');
}

export function isGoDuration(text: string): boolean {
  return DURATION.test(text);
}

export function nanosecondsOf(duration: string): bigint {
  const parts = [...duration.matchAll(/([\d.]+)([^\d.]+)/g)].map(([, amount, unit = '']) =>
    BigInt(Math.round(Number(amount) * (NANOSECONDS[unit] ?? 1e3))),
  );
  return parts.reduce((sum, part) => sum + part, 0n) * (duration.startsWith('-') ? -1n : 1n);
}
