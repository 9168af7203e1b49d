import { isKubelatheError, KubelatheError } from '../../base/errors.js';
import { ApiError } from '../../client/api-error.js';
import { type FieldPath, valueAt } from '../../objects/field-path.js';
import type { Fields, KubeObject } from '../../objects/object.js';
import { stringsIn } from '../../program/resolve/evaluator.js';
import { SHORTEST_MASKED } from '../../program/resolve/secret-reader.js';
import { isSecret, secretValuesOf } from '../kinds/secret.js';
import { MASK } from '../model/results.js';
import { findByFingerprints, type Fingerprint } from './fingerprints.js';

/** The forms in which a value may be printed: plain, JSON-escaped, URL-escaped, in base64, and line by line. Longest first. */
function formsOf(values: Iterable<string>): string[] {
  const forms = [...values]
    .filter((value) => value.length >= SHORTEST_MASKED)
    .flatMap((value) => [
      value,
      ...value.split('\n').map((line) => line.trim()),
      JSON.stringify(value).slice(1, -1),
      new URLSearchParams({ '': value }).toString().slice(1),
      Buffer.from(value).toString('base64'),
    ])
    .filter((form) => form.length >= SHORTEST_MASKED);
  return longestFirst(forms);
}

function longestFirst(forms: readonly string[]): string[] {
  return [...new Set(forms)].toSorted((a, b) => b.length - a.length);
}

/** A value, and the words that a URL, a command line or a configuration file is made of. */
function piecesOf(value: string): string[] {
  return [value, ...value.split(/[\s:@/?&=;,"']+/)];
}

function mask(text: string, forms: readonly string[]): string {
  return forms.reduce((masked, form) => masked.replaceAll(form, MASK), text);
}

/** Masks each of `values` in a text. */
export function redact(text: string, values: Iterable<string>): string {
  return mask(text, formsOf(values));
}

/** Knows the secrets that a command has met, and keeps them out of text. */
export class Redactor {
  readonly #values = new Set<string>();
  readonly #objects: (KubeObject & Fields)[] = [];
  readonly #fields: string[] = [];
  readonly #finders: ((text: string) => string[])[] = [];
  #ofValues: string[] | undefined;
  #ofAll: string[] | undefined;

  /** A value that flows through the program, and so may be in any field. */
  addValue(value: string): void {
    this.#values.add(value);
    this.#ofValues = this.#ofAll = undefined;
  }

  addObject(object: KubeObject & Fields): void {
    if (!isSecret(object)) return;
    this.#objects.push(object);
    this.#ofAll = undefined;
  }

  /** The fields that the inventory marks as secret. It does not say which part of a field is the secret, so each word is masked. */
  addFields(object: object | undefined, paths: readonly FieldPath[] = []): void {
    for (const path of paths) this.#fields.push(...stringsIn(valueAt(object, path)));
    if (paths.length > 0) this.#ofAll = undefined;
  }

  /** The secrets that earlier runs have read. */
  addFingerprints(fingerprints: readonly Fingerprint[], hmacKey: Buffer): void {
    this.#finders.push((text) => findByFingerprints(text, fingerprints, hmacKey));
  }

  /** For a field in a plan. The data of Secrets is not masked here: `admin` may be both a Secret's value and an ordinary word. */
  field(text: string): string {
    return mask(text, (this.#ofValues ??= formsOf(this.#values)));
  }

  /** For text from outside: the server's errors and warnings, events and logs. */
  message(text: string): string {
    this.#ofAll ??= formsOf([
      ...this.#values,
      ...this.#objects.flatMap((object) => secretValuesOf(object)),
      ...this.#fields.filter((value) => this.field(value) === value).flatMap(piecesOf),
    ]);
    const earlier = this.#finders.flatMap((find) => find(text));
    return mask(text, earlier.length > 0 ? longestFirst([...this.#ofAll, ...earlier]) : this.#ofAll);
  }

  /** Masks an error before it leaves the engine. One that quotes a secret loses its `cause`, which would quote it too. */
  error(error: unknown): unknown {
    if (error instanceof ApiError) {
      const { code, reason } = error.status;
      const message = this.message(error.message);
      return message === error.message ? error : new ApiError({ code, reason, message });
    }
    if (!isKubelatheError(error) || [error.message, ...error.details].every((line) => this.field(line) === line))
      return error;
    const { code, message, details, location, hint } = error;
    return new KubelatheError(code, this.field(message), {
      details: details.map((line) => this.field(line)),
      location,
      hint,
    });
  }
}
