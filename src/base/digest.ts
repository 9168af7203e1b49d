import { canonicalJson } from './json.js';

/** 96 bits: short, since the inventory holds two for each object, and far beyond any chance collision. */
const LENGTH = 16;

/** Secret content needs a `key`: anyone can read the inventory, and could try guesses against a plain hash. */
export function digestOf(value: unknown, key?: Buffer): string {
  // Not an import: most offline commands need no digest, and start sooner without it.
  const { createHash, createHmac } = process.getBuiltinModule('node:crypto');
  return (key ? createHmac('sha256', key) : createHash('sha256'))
    .update(canonicalJson(value))
    .digest('base64url')
    .slice(0, LENGTH);
}
