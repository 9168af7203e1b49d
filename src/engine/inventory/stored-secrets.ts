/** What a revision stores of a field that holds a secret: enough to rebuild the field from the secret, and never the secret. */

import { createCipheriv, createDecipheriv, createHmac, randomBytes } from 'node:crypto';
import { digestOf } from '../../base/digest.js';
import { parseExactJson, toJson } from '../../base/json.js';
import { valueAt } from '../../objects/field-path.js';
import type { DesiredObject } from '../model/desired.js';
import type { StoredField } from './contents.js';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** One for each of an object's `secretPaths`. */
export function storedFields(
  { manifest, secretPaths, templates, secretValues }: DesiredObject,
  hmacKey: Buffer,
): StoredField[] {
  const [sources, secrets] = [[...(secretValues?.keys() ?? [])], [...(secretValues?.values() ?? [])]];
  const canSeal = secrets.length > 0 && !secrets.includes(undefined);
  return secretPaths.map((path, index) => {
    const [template, value] = [templates[index], valueAt(manifest, path)];
    if (template) return { template };
    return { digest: digestOf(value, hmacKey), ...(canSeal && { sources, sealed: seal(value, hmacKey, secrets) }) };
  });
}

function sealingKey(hmacKey: Buffer, secrets: readonly unknown[]): Buffer {
  return createHmac('sha256', hmacKey)
    .update(JSON.stringify(['seal', secrets]))
    .digest();
}

function seal(value: unknown, hmacKey: Buffer, secrets: readonly unknown[]): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, sealingKey(hmacKey, secrets), nonce);
  const text = Buffer.concat([cipher.update(toJson(value)), cipher.final()]);
  return Buffer.concat([nonce, cipher.getAuthTag(), text]).toString('base64');
}

/** `secrets` must be the same values that sealed it. */
export function unseal(sealed: string, hmacKey: Buffer, secrets: readonly string[]): unknown {
  const bytes = Buffer.from(sealed, 'base64');
  const decipher = createDecipheriv(CIPHER, sealingKey(hmacKey, secrets), bytes.subarray(0, NONCE_BYTES));
  decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
  const text = Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]);
  return parseExactJson(text.toString());
}
