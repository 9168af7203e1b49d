/** Edits the text of a document so that it reads as a new value. Comments and untouched lines stay as they are. */

import { groupBy } from '../../base/collections.js';
import { isKubelatheError } from '../../base/errors.js';
import { canonicalJson, toJson } from '../../base/json.js';
import { type FieldPath, valueAt } from '../../objects/field-path.js';
import { isFields } from '../../objects/object.js';
import { readDocuments } from '../../yaml/documents.js';
import type { Outline } from '../../yaml/outline.js';
import { type Document, outlineOf } from '../../yaml/read.js';
import { writeYaml } from '../../yaml/write.js';

/** A field that is set or, with no value, removed. */
export interface Edit {
  path: FieldPath;
  value?: unknown;
}

export function editsBetween(before: unknown, after: unknown, path: FieldPath = []): Edit[] {
  if (isFields(before) && isFields(after))
    return [...new Set([...Object.keys(after), ...Object.keys(before)])].flatMap((name) =>
      editsBetween(before[name], after[name], [...path, name]),
    );
  if (Array.isArray(before) && Array.isArray(after) && before.length === after.length)
    return before.flatMap((item, index) => editsBetween(item, after[index], [...path, index]));
  return (before === undefined) === (after === undefined) && canonicalJson(before) === canonicalJson(after)
    ? []
    : [{ path, ...(after !== undefined && { value: after }) }];
}

/** If YAML anchors prevent an edit in place, the document is rewritten, with its comments at the top. */
export function rewrite(document: Document, wanted: unknown): string {
  const { source, value } = document;
  if (source.startsWith('{')) return toJson(wanted, /\n( +)/.exec(source)?.[1]?.length);
  const outline = outlineOf(document);
  const edited = applyEdits(source, outline, value, wanted);
  try {
    if (canonicalJson(readDocuments(edited, '')[0]?.value) === canonicalJson(wanted)) return edited;
  } catch (error) {
    if (!isKubelatheError(error)) throw error;
  }
  return (
    (/^\n/.exec(source)?.[0] ?? '') +
    outline
      .commentsWithin([])
      .map((comment) => `# ${comment}\n`)
      .join('') +
    writeYaml([wanted])
  );
}

function applyEdits(source: string, outline: Outline, before: unknown, after: unknown): string {
  const lines: (string | undefined)[] = source.split('\n');
  const original = source.split('\n');
  const added: { row: number; column: number; lines: string[] }[] = [];
  const placeOf = (path: FieldPath): { row: number; column: number } => {
    const { line, column } = outline.locate(path);
    return { row: line - 1, column: column - 1 };
  };
  const isBlockKey = (path: FieldPath): boolean => {
    if (typeof path.at(-1) !== 'string') return false;
    const { row, column } = placeOf(path);
    return /^[ -]*$/.test(original[row]?.slice(0, column) ?? '');
  };
  const lastRowOf = (path: FieldPath): number => {
    const { row, column } = placeOf(path);
    let last = row;
    for (let next = row + 1; next < original.length; next++) {
      const [, indent = '', rest = ''] = /^( *)(.*)/.exec(original[next] ?? '') ?? [];
      if (rest === '' || rest.startsWith('#')) continue;
      if (indent.length < column || (indent.length === column && !/^-(?: |$)/.test(rest))) break;
      last = next;
    }
    return last;
  };
  const written = (path: FieldPath, column: number): string[] =>
    writeYaml([{ [path.at(-1) as string]: valueAt(after, path) }])
      .split('\n')
      .slice(0, -1)
      .map((line) => line && ' '.repeat(column) + line);

  const done = new Set<string>();
  for (const edit of editsBetween(before, after)) {
    let { path } = edit;
    const parent = path.slice(0, -1);
    const siblings = Object.keys(valueAt(before, parent) ?? {})
      .map((name) => [...parent, name])
      .filter((each) => isBlockKey(each));
    if (valueAt(before, path) === undefined && siblings[0]) {
      const { column } = placeOf(siblings[0]);
      added.push({ row: Math.max(...siblings.map(lastRowOf)), column, lines: written(path, column) });
      continue;
    }
    // Inside braces, or where a mapping becomes empty, the nearest field that has lines of its own is written anew.
    const isEmptied = (at: FieldPath): boolean => Object.keys(valueAt(after, at.slice(0, -1)) ?? {}).length === 0;
    while (path.length > 1 && (valueAt(before, path) === undefined || !isBlockKey(path) || isEmptied(path)))
      path = path.slice(0, -1);
    if (done.size === done.add(canonicalJson(path)).size) continue;
    const [{ row, column }, last] = [placeOf(path), lastRowOf(path)];
    const lead = original[row]?.slice(0, column) ?? '';
    const [first, ...more] = valueAt(after, path) === undefined ? [] : written(path, column);
    const trailing = /\s+#.*$/.exec(original[row] ?? '')?.[0];
    const isOneLine = first !== undefined && more.length === 0 && row === last;
    const kept = isOneLine
      ? []
      : outline.commentsWithin(path, row + 1).map((comment) => `${' '.repeat(column)}# ${comment}`);
    lines.fill(undefined, row, last + 1);
    const head =
      first === undefined
        ? lead.includes('-')
          ? [lead.trimEnd()]
          : []
        : [lead + first.slice(column) + (isOneLine ? (trailing ?? '') : '')];
    if (head.length + kept.length > 0) lines[row] = [...kept, ...head, ...more].join('\n');
  }
  // Of two additions after one line, the deeper belongs to the nearer mapping.
  const byRow = groupBy(
    added.toSorted((a, b) => b.column - a.column),
    ({ row }) => String(row),
  );
  return lines
    .flatMap((line, row) => [line ?? [], (byRow.get(String(row)) ?? []).flatMap((each) => each.lines)].flat())
    .join('\n');
}
