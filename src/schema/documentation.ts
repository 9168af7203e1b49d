import type { Documented } from './model.js';

/** Matches a sentence that starts with "Deprecated", as is Go's convention, or that calls its subject deprecated. */
const DEPRECATION =
  /(?:^|\n|\. +)(?:(?:Deprecated|DEPRECATED)\b[:.,!]? *-? *|(?=This (?:field|type|API) (?:is|has been) deprecated\b))(.*(?:\n.+)*)/;

/** Reads upstream prose, and notices if it marks its subject as deprecated. */
export function documented(text: unknown): Documented {
  const description = typeof text === 'string' ? text.trim() : '';
  if (!description) return {};
  const note = DEPRECATION.exec(description)?.[1]?.replace(/\s+/g, ' ').trim();
  return note === undefined ? { description } : { description, deprecated: note || true };
}
