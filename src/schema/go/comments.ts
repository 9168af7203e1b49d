/** The comment above a Go declaration: its prose, and its markers such as `+optional`. */

export interface Comments {
  prose: string;
  /** Each marker's values, in order. A marker with none has the empty string. */
  markers: ReadonlyMap<string, string[]>;
}

/** These prefixes give a rule's maturity, and do not change the rule. A condition, such as `+k8s:ifEnabled`, does change it. */
const MATURITY = /^k8s:(?:alpha|beta|stable)(?:\([^)]*\))?=\+/;
const MARKER = /^\+([A-Za-z].*)$/;

/** With `detached`, markers also count in the comment block above the doc comment, where generators look for a type's markers. */
export function commentsAbove(text: string, offset: number, { detached }: { detached: boolean }): Comments {
  const attached = blockAbove(text, text.lastIndexOf('\n', offset));
  const gap = text.lastIndexOf('\n', attached.start - 1);
  const earlier = detached && text.slice(gap, attached.start).trim() === '' ? blockAbove(text, gap).lines : [];

  const markers = new Map<string, string[]>();
  for (const line of [...earlier, ...attached.lines]) {
    const written = MARKER.exec(line.trim())?.[1]?.replace(MATURITY, '');
    if (!written) continue;
    const [, name = '', value = ''] = /^(.*?)(?:\s+(?:#|\/\/)\s.*|:?=(.*))?$/.exec(written) ?? [];
    markers.set(name.trim(), [...(markers.get(name.trim()) ?? []), value.trim()]);
  }
  // What follows a line of dashes is for the API's maintainers, and not for its users.
  const [published = ''] = attached.lines
    .filter((line) => !MARKER.test(line.trim()) && !/^\s*(?:TODO|nolint|go:)/.test(line))
    .join('\n')
    .split(/^---\s*$/m);
  return { prose: published.trim(), markers };
}

/** The unbroken comment lines that end at a line break, and the line break before them. */
function blockAbove(text: string, lineBreak: number): { lines: string[]; start: number } {
  const lines: string[] = [];
  let start = lineBreak;
  while (start > 0) {
    const previous = text.lastIndexOf('\n', start - 1);
    const line = text.slice(previous + 1, start).trim();
    if (!line.startsWith('//')) break;
    lines.push(line.replace(/^\/\/ ?/, ''));
    start = previous;
  }
  return { lines: lines.toReversed(), start };
}

/** The last value of the first of these markers that is there. */
export function marker({ markers }: Comments, ...names: string[]): string | undefined {
  return names.map((name) => markers.get(name)?.at(-1)).find((value) => value !== undefined);
}

/** Whether any of these markers is there, and is not set to false. */
export function hasMarker(comments: Comments, ...names: string[]): boolean {
  return names.some((name) => (marker(comments, name) ?? 'false') !== 'false');
}
