import { isGoDuration } from '../../formats/go-time.js';
import type { Check } from '../field-context.js';

const FIELDS: [name: string, least: number, most: number, words?: string[]][] = [
  ['minute', 0, 59],
  ['hour', 0, 23],
  ['day of the month', 1, 31],
  ['month', 1, 12, 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ')],
  ['day of the week', 0, 6, 'sun mon tue wed thu fri sat'.split(' ')],
];

function isRange(text: string, [, least, most, words = []]: (typeof FIELDS)[number]): boolean {
  const [span = '', step = '1', ...more] = text.split('/');
  const numberOf = (word: string): number =>
    words.includes(word.toLowerCase())
      ? words.indexOf(word.toLowerCase()) + least
      : /^\+?\d+$/.test(word)
        ? Number(word)
        : Number.NaN;
  const ends = /^[*?](?:-|$)/.test(span) ? [least, most] : span.split('-').map(numberOf);
  const [start = Number.NaN, end = start] = ends;
  return (
    more.length === 0 &&
    /^\+?0*[1-9]\d*$/.test(step) &&
    ends.length <= 2 &&
    least <= start &&
    start <= end &&
    end <= most
  );
}

export const schedule: Check<string> = (text, at) => {
  if (text.includes('TZ') && at.since(29)) return at.error('cron-schedule', 'cannot name a time zone; use timeZone');
  const plain = text.replace(/^(?:CRON_)?TZ=\S+ +/, '');
  if (
    /^@(?:yearly|annually|monthly|weekly|daily|midnight|hourly)$/.test(plain) ||
    (plain.startsWith('@every ') && isGoDuration(plain.slice('@every '.length)))
  )
    return undefined;
  const parts = plain.trim().split(/\s+/);
  if (parts.length !== FIELDS.length)
    return at.error('cron-schedule', 'must have five fields, or be a word such as @daily');
  const wrong = FIELDS.find(
    (field, index) => !parts[index]?.split(',').every((range) => range === '' || isRange(range, field)),
  );
  return wrong && at.error('cron-schedule', `has a wrong ${wrong[0]}, which runs from ${wrong[1]} to ${wrong[2]}`);
};

/** The API server looks a time zone up by its file name in the tz database, where every segment begins with a capital. */
export const timeZone: Check<string> = (name, at) => {
  try {
    const known = new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions().timeZone;
    if ((known === name || known.toLowerCase() !== name.toLowerCase()) && !/(?:^|\/)[^A-Z]/.test(name)) return;
  } catch {
    // The name is not a time zone.
  }
  at.error('time-zone', 'must be the name of a time zone, such as Europe/Berlin');
};
