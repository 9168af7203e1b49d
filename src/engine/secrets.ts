import { KubelatheError } from '../objects/errors.js';
import { displayName } from '../objects/identity.js';
import { type Fields, isFields, type KubeObject, type Manifest } from '../objects/object.js';
import type { Declared } from '../program/collection.js';
import { referenceTo } from './live.js';

export const MASK = '(secret)';
export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** Anything shorter turns up in ordinary words, where masking it would both garble them and give it away. */
const SHORTEST_REDACTED = 4;

export function isSecret({ apiVersion, kind }: Pick<KubeObject, 'apiVersion' | 'kind'>): boolean {
  return kind === 'Secret' && apiVersion === 'v1';
}

/**
 * Moves a Secret's `stringData` into `data`. The server would do so too, but without recording who owns the keys, so
 * a removed one would stay. A value of the wrong type is refused here, because the server's refusal would quote it.
 */
export function foldStringData({ manifest, origin }: Declared): Manifest {
  const { stringData, data, ...rest } = manifest;
  const entries = (field: string, values: unknown): [string, string][] => {
    const fail = (problem: string): never => {
      throw new KubelatheError('invalid-object', `${displayName(referenceTo(manifest))}: ${field}${problem}`, {
        location: origin(),
      });
    };
    if (values === undefined || values === null) return [];
    return Object.entries(isFields(values) ? values : fail(' is not a mapping')).map(([key, value]) => [
      key,
      typeof value === 'string' || value === null
        ? (value ?? '')
        : fail(`.${key} is not a string; in YAML, put it in quotes`),
    ]);
  };
  const encoded = entries('stringData', stringData).map(
    ([key, text]) => [key, Buffer.from(text).toString('base64')] as const,
  );
  const folded = [...entries('data', data), ...encoded];
  return folded.length > 0 ? { ...rest, data: Object.fromEntries(folded) } : rest;
}

/** The values that the Secrets among some objects hold. */
export function secretValuesOf(...objects: ((KubeObject & Fields) | undefined)[]): string[] {
  const encoded = objects.flatMap((object) =>
    object && isSecret(object) && isFields(object.data) ? Object.values(object.data) : [],
  );
  return encoded.flatMap((value) => [String(value), Buffer.from(String(value), 'base64').toString()]);
}

/** Masks each value in a text, as it is, quoted, or in base64. */
export function redact(text: string, values: Iterable<string>): string {
  const forms = [...values]
    .filter((value) => value.length >= SHORTEST_REDACTED)
    .flatMap((value) => [
      value,
      value.trim(),
      JSON.stringify(value).slice(1, -1),
      Buffer.from(value).toString('base64'),
    ])
    .filter((form) => form.length >= SHORTEST_REDACTED);
  return forms.toSorted((a, b) => b.length - a.length).reduce((masked, form) => masked.replaceAll(form, MASK), text);
}
