/** Recognises a secret that is no longer in any object, such as a rotated password that a controller's message still quotes. */

import { digestOf } from '../../base/digest.js';

/** The length and the HMAC of a value. */
export type Fingerprint = [length: number, digest: string];

/** The places in a text that are not inside a run of letters and digits. */
const BOUNDARY = /(?<![a-z\d])|(?![a-z\d])/gi;

export function fingerprintOf(value: string, hmacKey: Buffer): Fingerprint {
  return [value.length, digestOf(value, hmacKey)];
}

/** The values in a text that match a fingerprint. One that directly adjoins a letter or a digit is not found. */
export function findByFingerprints(text: string, fingerprints: readonly Fingerprint[], hmacKey: Buffer): string[] {
  if (fingerprints.length === 0) return [];
  const lengths = [...new Set(fingerprints.map(([length]) => length))];
  const digests = new Set(fingerprints.map(([, digest]) => digest));
  const boundaries = new Set([...text.matchAll(BOUNDARY)].map(({ index }) => index));
  return [...boundaries]
    .flatMap((start) =>
      lengths.filter((length) => boundaries.has(start + length)).map((length) => text.slice(start, start + length)),
    )
    .filter((candidate) => digests.has(digestOf(candidate, hmacKey)));
}
