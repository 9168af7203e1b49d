import type { Documented } from './model.js';

/** A sentence that opens with the word, as Go's convention has it, or that says so of the thing described. */
const DEPRECATION =
  /(?:^|\n|\. +)(?:(?:Deprecated|DEPRECATED)\b[:.,!]? *-? *|(?=This (?:field|type|API) (?:is|has been) deprecated\b))(.*(?:\n.+)*)/;

/** Reads upstream prose, and notices if it marks its subject as deprecated. */
export function documented(text: unknown): Documented {
  const description = typeof text === 'string' ? text.trim() : '';
  if (!description) return {};
  const note = DEPRECATION.exec(description)?.[1]?.replace(/\s+/g, ' ').trim();
  return note === undefined ? { description } : { description, deprecated: note || true };
}
