import { KubelatheError } from '../base/errors.js';
import { fieldAt, type Fields, isFields } from './object.js';

/** A field name, a list index, or the list item that has the given keys. In a pattern, `*` is any field or item. */
export type PathStep = string | number | Readonly<Record<string, unknown>>;

export type FieldPath = readonly PathStep[];

/** Writes a path for people: `spec.containers[name=web].ports[0]`, `metadata.labels["a.b/c"]`. */
export function formatPath(path: FieldPath): string {
  return path.map(formatStep).join('').replace(/^\./, '');
}

function formatStep(step: PathStep): string {
  if (typeof step === 'number') return `[${step}]`;
  if (typeof step === 'string') return /^[\w$-]+$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`;
  const keys = Object.entries(step).map(
    ([name, value]) => `${name}=${/[,\]"]/.test(String(value)) ? JSON.stringify(value) : String(value)}`,
  );
  return `[${keys.join(',')}]`;
}

const QUOTED = String.raw`"(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*"`;
const KEY = String.raw`\w+=(?:${QUOTED}|[^\],"]*)`;
const STEP = new RegExp(String.raw`\.([\w$-]+|\*)|\[(?:(\d+)|(\*)|(${QUOTED})|(${KEY}(?:,${KEY})*))\]`, 'guy');

/** Reads what `formatPath` writes. The keys of an item come back as text. */
export function parsePath(text: string): FieldPath {
  const source = text.startsWith('[') ? text : `.${text}`;
  const matches = [...source.matchAll(STEP)];
  if (matches.map(([step]) => step).join('') !== source) {
    throw new KubelatheError('usage', `"${text}" is not a field path`, {
      hint: 'Write it like spec.containers[name=web].image or metadata.labels["a.b/c"].',
    });
  }
  return matches.map(([, name, index, any, quoted, keys]): PathStep => {
    if (index) return Number(index);
    if (quoted) return JSON.parse(quoted) as string;
    const pairs = (keys?.match(new RegExp(KEY, 'gu')) ?? []).map((pair) => pair.split(/=(.*)/s));
    return (
      name ??
      any ??
      Object.fromEntries(
        pairs.map(([key = '', value = '']) => [key, value.startsWith('"') ? (JSON.parse(value) as string) : value]),
      )
    );
  });
}

function indexOf(items: readonly unknown[], step: Exclude<PathStep, string>): number {
  if (typeof step === 'number') return step;
  return items.findIndex((item) =>
    Object.entries(step).every(([name, value]) => isSameKey(fieldAt(item, name), value)),
  );
}

export function valueAt(value: unknown, path: FieldPath): unknown {
  let current = value;
  for (const step of path) {
    if (typeof step === 'string') current = fieldAt(current, step);
    else current = Array.isArray(current) ? current[indexOf(current, step)] : undefined;
  }
  return current;
}

/** A copy with one value set, or removed if it is `undefined`. Missing fields on the way are made; missing items are not. */
export function withValueAt<T>(root: T, [step, ...rest]: FieldPath, value: unknown): T {
  if (step === undefined) return value as T;
  if (value === undefined && valueAt(root, [step, ...rest]) === undefined) return root;
  if (typeof step !== 'string') {
    const index = Array.isArray(root) ? indexOf(root, step) : -1;
    if (!Array.isArray(root) || index < 0 || index >= root.length) return root;
    const item: unknown = withValueAt(root[index], rest, value);
    return (item === undefined ? root.toSpliced(index, 1) : root.with(index, item)) as T;
  }
  const { [step]: before, ...others }: Fields = isFields(root) ? root : {};
  const after = withValueAt(before, rest, value);
  return (after === undefined ? others : { ...root, [step]: after }) as T;
}

/** The paths in a value that a pattern matches, with list items named where they have a name. */
export function pathsMatching(value: unknown, [step, ...rest]: FieldPath): FieldPath[] {
  if (value === undefined) return [];
  if (step === undefined) return [[]];
  let steps: PathStep[] = [step];
  if (step === '*') steps = Array.isArray(value) ? [...value.keys()] : Object.keys(isFields(value) ? value : {});
  return steps.flatMap((each) => {
    const child = valueAt(value, [each]);
    const name = typeof each === 'number' ? fieldAt(child, 'name') : undefined;
    const identifies = typeof name === 'string' && rest[0] !== 'name' && valueAt(value, [{ name }]) === child;
    return pathsMatching(child, rest).map((path) => [identifies ? { name } : each, ...path]);
  });
}

/** Whether one path may lie within the other. Items that are named in different ways may be the same. */
export function overlaps(a: FieldPath, b: FieldPath): boolean {
  return a.slice(0, b.length).every((step, index) => {
    const other = b[index];
    if (step === '*' || other === '*') return true;
    if (typeof step === 'string' || typeof other === 'string') return step === other;
    if (typeof step === 'number' || typeof other === 'number') return true;
    return Object.entries(step).every(([name, value]) => other?.[name] === undefined || isSameKey(other[name], value));
  });
}

/** A key that was parsed from a path is text, even if it is a number in the object. */
function isSameKey(a: unknown, b: unknown): boolean {
  return String(a) === String(b);
}

/** Every string at a path, going through any lists on the way. */
export function stringsAt(value: unknown, path: readonly string[], depth = 0): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => stringsAt(item, path, depth));
  const name = path[depth];
  if (name === undefined) return typeof value === 'string' ? [value] : [];
  return isFields(value) ? stringsAt(value[name], path, depth + 1) : [];
}
