import { KubelatheError } from './errors.js';

const UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const PART = /(\d+(?:\.\d+)?)(ms|s|m|h)/g;
/** Node.js fires a longer timer at once. */
const LONGEST_TIMER = 2 ** 31 - 1;

/** Reads `90s`, `5m` or `1h30m` as milliseconds. */
export function parseDuration(text: string): number {
  if (text === '0') return 0;
  if (text === '' || text.replace(PART, '') !== '') {
    throw new KubelatheError('usage', `"${text}" is not a duration`, { hint: 'Write it like 90s, 5m or 1h30m.' });
  }
  let total = 0;
  for (const [, amount, unit = ''] of text.matchAll(PART)) total += Number(amount) * (UNITS[unit] ?? 0);
  return Math.min(Math.round(total), LONGEST_TIMER);
}

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 59_950) return `${Number((milliseconds / 1000).toFixed(1))}s`;
  const seconds = Math.round(milliseconds / 1000);
  return `${Math.floor(seconds / 60)}m${seconds % 60 ? `${seconds % 60}s` : ''}`;
}
