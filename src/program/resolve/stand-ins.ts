/**
 * To learn which fields a secret reaches, a program is also evaluated with two different stand-ins for each secret. A field
 * that comes out the same every time does not depend on the secret.
 */

import { isDeepStrictEqual } from 'node:util';
import { digestOf } from '../../base/digest.js';
import { type FieldPath, valueAt } from '../../objects/field-path.js';
import { fieldAt, isFields } from '../../objects/object.js';

export type Variant = 0 | 1;

/** Lower-case letters, so that any template or YAML takes them. The two variants differ in length and at every position. */
export function standInFor(source: string, variant: Variant): string {
  const bytes = Buffer.from([0, 1].map((half) => digestOf([source, half])).join(''));
  return String.fromCodePoint(...bytes.subarray(0, 24 + 8 * variant).map((byte) => 97 + 13 * variant + (byte % 13)));
}

/** The smallest parts in which some forms of one value differ. */
export function differingPaths(forms: readonly unknown[], path: FieldPath = []): FieldPath[] {
  const [first] = forms;
  if (forms.every((form) => isDeepStrictEqual(form, first))) return [];
  const within = (steps: readonly (string | number)[]): FieldPath[] =>
    steps.flatMap((step) =>
      differingPaths(
        forms.map((form) => valueAt(form, [step])),
        [...path, step],
      ),
    );
  // A path may spell out a key or an item's name, so one that differs hides what holds it. An object's identity stays open.
  const isOpen = path.length === 0 || (path.length === 1 && path[0] === 'metadata');
  if (forms.every(isFields)) {
    const keys = [...new Set(forms.flatMap((form) => Object.keys(form)))];
    return isOpen || forms.every((form) => Object.keys(form).length === keys.length) ? within(keys) : [path];
  }
  const names = forms.map((form) => Array.isArray(form) && form.map((item) => fieldAt(item, 'name')));
  return Array.isArray(first) && names.every((each) => isDeepStrictEqual(each, names[0]))
    ? within([...first.keys()])
    : [path];
}

/** Each path once, without those that lie within another. */
export function outermost(paths: readonly FieldPath[]): FieldPath[] {
  const all = new Map(paths.map((path) => [JSON.stringify(path), path]));
  return [...all.values()].filter((path) => !path.some((_, length) => all.has(JSON.stringify(path.slice(0, length)))));
}

/** The secrets that the evaluations of one value have met. */
export interface SecretsMet {
  /** By the name of each source. A value is absent if it was not read, or is no text. */
  values: Map<string, string | undefined>;
  /** Why one of them could not be read. */
  missing?: string;
  /** What a `derive` threw when it was given stand-ins. */
  failure?: string;
}

/** What a `derive` of secrets gave in place of a value, for each variant. */
export interface StandIns<T> {
  forms: readonly T[];
  met: SecretsMet;
}
