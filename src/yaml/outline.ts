/** Where the fields of a document are written. It is only worked out once there is something to point at. */

import { type Event, EVENT_ID, getScalarValue } from 'js-yaml';
import type { FieldPath } from '../objects/field-path.js';
import { offsetOf } from './construct.js';

export class Outline {
  /** The paths of the keys that a mapping has more than once. */
  readonly repeats: FieldPath[] = [];
  readonly #source: string;
  readonly #events: readonly Event[];
  #comments: Map<string, string[]> | undefined;
  readonly #offsets = new Map<string, number>();

  constructor(source: string, events: readonly Event[]) {
    this.#source = source;
    this.#events = events;
    let next = 1;
    const visit = (path: FieldPath): void => {
      const { type } = events[next++] ?? {};
      if (type !== EVENT_ID.SEQUENCE && type !== EVENT_ID.MAPPING) return;
      const seen = new Set<string | number>();
      for (let event = events[next]; event && event.type !== EVENT_ID.POP; event = events[next]) {
        const step =
          type === EVENT_ID.SEQUENCE
            ? seen.size
            : event.type === EVENT_ID.SCALAR
              ? getScalarValue(source, event)
              : '<<';
        const inner = [...path, step];
        if (seen.has(step) && step !== '<<') this.repeats.push(inner);
        seen.add(step);
        const offset = offsetOf(event);
        this.#offsets.set(JSON.stringify(inner), /["']/.test(source[offset - 1] ?? '') ? offset - 1 : offset);
        if (type === EVENT_ID.MAPPING) next++;
        visit(inner);
      }
      next++;
    };
    this.#offsets.set('[]', offsetOf(events[1]));
    visit([]);
  }

  /** The comments above a field or at the end of its line. Those that no field follows belong to the empty path. */
  commentsAt(path: FieldPath): string[] {
    return (this.#comments ??= this.#findComments()).get(JSON.stringify(path)) ?? [];
  }

  /** The comments at a field and below it. With `fromLine`, those above that line are left out. */
  commentsWithin(path: FieldPath, fromLine = 0): string[] {
    const [own, prefix] = [JSON.stringify(path), JSON.stringify(path).slice(0, -1) + (path.length > 0 ? ',' : '')];
    const line = this.#source.split('\n')[fromLine - 1];
    return [...(this.#comments ??= this.#findComments())].flatMap(([at, comments]) =>
      at === own
        ? comments.filter((comment) => line === undefined || (line.includes('#') && line.endsWith(comment)))
        : at.startsWith(prefix)
          ? comments
          : [],
    );
  }

  #findComments(): Map<string, string[]> {
    const source = this.#source;
    const scalars = this.#events.flatMap((event) =>
      event.type === EVENT_ID.SCALAR && event.valueStart >= 0 ? event : [],
    );
    const fields = [...this.#offsets]
      .filter(([, offset]) => offset >= 0)
      .toSorted(([a, x], [b, y]) => x - y || a.length - b.length);
    const comments = new Map<string, string[]>();
    const pattern = /(?<=^|\s)#(.*)/g;
    let [scalar, field] = [0, 0];
    for (let match = pattern.exec(source); match; match = pattern.exec(source)) {
      const { index, 1: text = '' } = match;
      while ((scalars[scalar]?.valueEnd ?? Infinity) <= index) scalar++;
      const around = scalars[scalar];
      if (around && around.valueStart <= index) {
        pattern.lastIndex = around.valueEnd;
        continue;
      }
      while ((fields[field]?.[1] ?? Infinity) < index) field++;
      const isTrailing = source.slice(source.lastIndexOf('\n', index) + 1, index).trim() !== '';
      const [path = '[]'] = fields[isTrailing ? field - 1 : field] ?? [];
      comments.set(path, [...(comments.get(path) ?? []), text.replace(/^ /, '')]);
    }
    return comments;
  }

  /** The position of a field or, if it is not written, of the nearest that holds it. Both count from 1. */
  locate(path: FieldPath): { line: number; column: number } {
    const offset = this.#offsets.get(JSON.stringify(path));
    if (offset === undefined) return this.locate(path.slice(0, -1));
    const before = this.#source.slice(0, offset);
    return { line: before.split('\n').length, column: offset - before.lastIndexOf('\n') };
  }
}
