/** Writes the objects of one file as a module. */

import { groupBy } from '../base/collections.js';
import { canonicalJson } from '../base/json.js';
import { literal } from '../codegen/syntax.js';
import { type FieldPath, formatPath } from '../objects/field-path.js';
import { type Fields, isFields, type Manifest } from '../objects/object.js';
import type { Model, Schema } from '../schema/model.js';
import { commentLines, type Surroundings, writeValue } from './literals.js';

/** An object, with what is known of its kind. */
export interface Item {
  manifest: Manifest;
  /** The comments at a path. Those at the empty path are about the whole object. */
  commentsAt(path: FieldPath): string[];
  /** Absent if the kind has no constructor. */
  type?: { name: string; module: string; schema: Schema } | undefined;
  warn(message: string): void;
}

const RESERVED =
  /^(?:await|break|case|catch|class|const|continue|debugger|default|delete|do|else|enum|eval|export|extends|false|finally|for|function|if|implements|import|in|instanceof|interface|let|new|null|package|private|protected|public|return|static|super|switch|this|throw|true|try|typeof|var|void|while|with|yield|arguments|undefined)$/;

/** Hands out identifiers, each once. */
export class Names {
  readonly #counts = new Map<string, number>();

  /** Joins `words` in camel case. The last word is left off if the others already end in it. */
  take(...words: string[]): string {
    const parts = words.map((word) =>
      word
        .replace(/[^A-Za-z\d]+(.?)/g, (_, next: string) => next.toUpperCase())
        .replace(/^./, (first) => first.toUpperCase()),
    );
    const joined = parts.reduce((all, part) => (all.toLowerCase().endsWith(part.toLowerCase()) ? all : all + part), '');
    const name = joined.replace(/^[A-Z]+(?![a-z])|^[A-Z]/, (start) => start.toLowerCase());
    return this.exactly(/^[a-z]/.test(name) && !RESERVED.test(name) ? name : `the${joined}`);
  }

  exactly(name: string): string {
    const count = (this.#counts.get(name) ?? 0) + 1;
    this.#counts.set(name, count);
    return count === 1 ? name : this.exactly(`${name}${count}`);
  }
}

export function writeModule(items: readonly Item[], model: Model): string {
  const names = new Names();
  const imports = new Map<string, { module: string; name: string; local: string }>();
  for (const { type } of items) {
    if (type && !imports.has(`${type.module} ${type.name}`))
      imports.set(`${type.module} ${type.name}`, { ...type, local: names.exactly(type.name) });
  }
  const labels = repeatedLabels(items, names);
  const plain: Surroundings = { model, nameFor: () => undefined, commentsAt: () => [], onCast: () => {} };
  const constants = [...labels.values()].map(
    ({ name, value }) => `const ${name} = ${writeValue(plain, value, { type: 'any' }, [], '', name.length + 10)};\n`,
  );

  const declarations = items.map((item) => {
    const { manifest, type } = item;
    const { apiVersion: _, kind, ...body } = manifest;
    const casts: string[] = [];
    const around: Surroundings = {
      model,
      commentsAt: (path) => item.commentsAt(path),
      nameFor: (value, path) => (isLabelSet(item, value, path) ? labels.get(canonicalJson(value))?.name : undefined),
      onCast: (path) => casts.push(formatPath(path) || 'the object'),
    };
    const name = names.take(manifest.metadata.name, kind);
    const value = writeValue(around, type ? body : manifest, type?.schema ?? { type: 'any' }, [], '', Infinity);
    if (casts.length > 0)
      item.warn(
        `is cast where it does not fit its type: ${casts.slice(0, 5).join(', ')}${casts.length > 5 ? ', …' : ''}`,
      );
    const comments = [[], ...(type ? [['apiVersion'], ['kind']] : [])].flatMap((path) => item.commentsAt(path));
    const made = type ? `${imports.get(`${type.module} ${type.name}`)?.local}(${value})` : value;
    return { name, text: `${commentLines(comments, '')}export const ${name} = ${made};\n` };
  });

  const importLines = [...groupBy(imports.values(), ({ module }) => module)]
    .toSorted(([a], [b]) => Number(a.startsWith('.')) - Number(b.startsWith('.')) || (a < b ? -1 : 1))
    .map(
      ([module, used]) =>
        `import { ${used
          .map(({ name, local }) => (name === local ? name : `${name} as ${local}`))
          .toSorted()
          .join(', ')} } from ${literal(module)};\n`,
    );
  return [
    importLines.join(''),
    constants.join(''),
    ...declarations.map(({ text }) => text),
    exportDefault(declarations.map(({ name }) => name)),
  ]
    .filter(Boolean)
    .join('\n');
}

export function exportDefault(names: readonly string[]): string {
  const line = `export default [${names.join(', ')}];\n`;
  return line.length <= 120 ? line : `export default [\n${names.map((name) => `  ${name},\n`).join('')}];\n`;
}

/** A label set with a comment inside stays inline, so that the comment is kept. */
function isLabelSet(item: Item, value: Fields, path: FieldPath): boolean {
  const entries = Object.entries(value);
  const isNamed = ['labels', 'matchLabels', 'selector'].includes(path.at(-1) as string) && entries.length > 0;
  return (
    isNamed &&
    entries.every(([key, label]) => typeof label === 'string' && item.commentsAt([...path, key]).length === 0)
  );
}

function repeatedLabels(items: readonly Item[], names: Names): Map<string, { name: string; value: Fields }> {
  const uses: { value: Fields; owner: string; field: unknown }[] = [];
  for (const item of items) {
    const visit = (value: unknown, path: FieldPath): void => {
      if (isFields(value) && isLabelSet(item, value, path))
        uses.push({ value, owner: item.manifest.metadata.name, field: path.at(-1) });
      else if (typeof value === 'object' && value !== null)
        for (const [key, inner] of Object.entries(value))
          visit(inner, [...path, Array.isArray(value) ? Number(key) : key]);
    };
    if (item.manifest.kind !== 'CustomResourceDefinition') visit(item.manifest, []);
  }
  const repeated = [...groupBy(uses, ({ value }) => canonicalJson(value))].filter(([, same]) => same.length > 1);
  return new Map(
    repeated.map(([key, same]) => {
      const [{ value, owner }] = same;
      const role = same.filter(({ field }) => field !== 'labels').length * 2 > same.length ? 'selector' : 'labels';
      return [key, { value, name: repeated.length === 1 ? names.exactly('labels') : names.take(owner, role) }];
    }),
  );
}
