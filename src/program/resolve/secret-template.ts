/** Templates that build a field's text from secrets. A revision stores the template instead of the text. */

import { standInFor } from './stand-ins.js';

export interface SecretTemplate {
  /** Plain text, and secrets by the names of their sources. */
  parts: (string | { source: string })[];
  /** How many times the whole is then encoded in base64. */
  base64: number;
}

/** A Secret's `data` may hold a value that was in base64 already. */
const MOST_ENCODINGS = 2;

export const toBase64 = (text: string): string => Buffer.from(text).toString('base64');
export const fromBase64 = (text: string): string => Buffer.from(text, 'base64').toString();

/** Infers a template from the field's value under each variant of the stand-ins, if one template fits them all. */
export function findTemplate(
  [first, second]: readonly unknown[],
  sources: readonly string[],
): SecretTemplate | undefined {
  if (typeof first !== 'string' || sources.length === 0) return undefined;
  const byStandIn = new Map(sources.map((source) => [standInFor(source, 0), { source }]));
  const anyStandIn = new RegExp(`(${[...byStandIn.keys()].join('|')})`);
  for (let [text, base64] = [first, 0]; base64 <= MOST_ENCODINGS; [text, base64] = [fromBase64(text), base64 + 1]) {
    const parts = text.split(anyStandIn).flatMap((part) => byStandIn.get(part) ?? (part || []));
    const template = { parts, base64 };
    if (sourcesOf(template).length > 0 && fillTemplate(template, (source) => standInFor(source, 1)) === second)
      return template;
  }
  return undefined;
}

export function sourcesOf({ parts }: SecretTemplate): string[] {
  return parts.flatMap((part) => (typeof part === 'string' ? [] : part.source));
}

export function fillTemplate(
  { parts, base64 }: SecretTemplate,
  valueOf: (source: string) => string | undefined,
): string {
  const text = parts.map((part) => (typeof part === 'string' ? part : valueOf(part.source))).join('');
  return Array.from({ length: base64 }).reduce(toBase64, text);
}

/** The reverse of `fillTemplate`. With several secrets in one text, this is a guess. */
export function matchTemplate(template: SecretTemplate, value: unknown): Map<string, string> | undefined {
  if (typeof value !== 'string') return undefined;
  const { parts, base64 } = template;
  let rest = Array.from({ length: base64 }).reduce(fromBase64, value);
  const values = new Map<string, string>();
  for (const [index, part] of parts.entries()) {
    const next = parts[index + 1];
    let end = typeof part === 'string' ? part.length : rest.length;
    if (typeof part !== 'string') {
      if (typeof next === 'string')
        end = index === parts.length - 2 ? rest.length - next.length : rest.indexOf(next, 1);
      values.set(part.source, rest.slice(0, end));
    }
    rest = rest.slice(end);
  }
  return fillTemplate(template, (source) => values.get(source)) === value ? values : undefined;
}
