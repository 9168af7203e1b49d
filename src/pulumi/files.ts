/** Reads Pulumi.yaml and Pulumi.<stack>.yaml. */

import { createDecipheriv, pbkdf2Sync } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { KubelatheError } from '../base/errors.js';
import { toJson } from '../base/json.js';
import { fromWorkingFolder } from '../base/working-folder.js';
import { fieldAt, type Fields, isFields } from '../objects/object.js';
import { readTextFile } from '../program/load/inputs.js';
import { readDocuments } from '../yaml/documents.js';
import { type ConfigValue, unsupported } from './context.js';

export function readSettings(folder: string, base: string): Fields {
  const file = ['yaml', 'yml'].map((extension) => join(folder, `${base}.${extension}`)).find(existsSync);
  const value = file && readDocuments(readTextFile(file), file)[0]?.value;
  return isFields(value) ? value : {};
}

/** `overrides` are those of `--config` and `--set`. */
export function readConfig(project: Fields, stack: Fields, overrides: Fields): Map<string, () => ConfigValue> {
  if (stack.environment) throw unsupported('a Pulumi ESC environment', "Put its values in the stack's config.");
  const decrypt = decrypter(stack.encryptionsalt);
  const declared = Object.entries(isFields(project.config) ? project.config : {}).map(([key, value]) => {
    const isDeclaration =
      isFields(value) &&
      Object.keys(value).every((name) => /^(?:type|default|value|secret|description|items)$/.test(name));
    return [key, isDeclaration ? (value.value ?? value.default) : value] as const;
  });
  const entries = [
    ...declared,
    ...Object.entries(isFields(stack.config) ? stack.config : {}),
    ...Object.entries(overrides),
  ].filter(([, value]) => value !== undefined);
  return new Map(
    entries.map(([key, value]) => {
      const read = (): ConfigValue => {
        let secret = false;
        const open = (part: unknown): unknown => {
          const secure = fieldAt(part, 'secure');
          if (typeof secure !== 'string')
            return Array.isArray(part)
              ? part.map(open)
              : isFields(part)
                ? Object.fromEntries(Object.entries(part).map(([name, item]) => [name, open(item)]))
                : part;
          secret = true;
          return decrypt(key, secure);
        };
        const opened = open(value);
        return { text: typeof opened === 'string' ? opened : toJson(opened), secret };
      };
      return [key.includes(':') ? key.replace(':config:', ':') : `${String(project.name)}:${key}`, read];
    }),
  );
}

/** Pulumi's passphrase provider: AES-256-GCM, under a key from a million rounds of PBKDF2. */
function decrypter(salt: unknown): (name: string, sealed: string) => string {
  let key: Buffer | undefined;
  return (name, sealed) => {
    const fail = (problem: string, hint: string): KubelatheError =>
      new KubelatheError('missing-secret', `the config secret ${name} ${problem}`, { hint });
    if (typeof salt !== 'string' || !sealed.startsWith('v1:'))
      throw fail(
        'was encrypted by a service, and cannot be read offline',
        'Run `pulumi stack change-secrets-provider passphrase` once.',
      );
    const { PULUMI_CONFIG_PASSPHRASE: given, PULUMI_CONFIG_PASSPHRASE_FILE: file } = process.env;
    const passphrase = given ?? (file && readTextFile(fromWorkingFolder(file)).trim());
    if (passphrase === undefined)
      throw fail('needs a passphrase', 'Set PULUMI_CONFIG_PASSPHRASE or PULUMI_CONFIG_PASSPHRASE_FILE.');
    key ??= pbkdf2Sync(passphrase, Buffer.from(salt.split(':')[1] ?? '', 'base64'), 1_000_000, 32, 'sha256');
    const [, nonce = Buffer.alloc(0), bytes = Buffer.alloc(0)] = sealed
      .split(':')
      .map((part) => Buffer.from(part, 'base64'));
    try {
      const decipher = createDecipheriv('aes-256-gcm', key, nonce).setAuthTag(bytes.subarray(-16));
      return Buffer.concat([decipher.update(bytes.subarray(0, -16)), decipher.final()]).toString();
    } catch {
      throw fail('cannot be decrypted', 'Check the passphrase.');
    }
  };
}
