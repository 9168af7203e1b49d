/**
 * Which lines two texts share, by Myers' search from both ends. It takes the two short cuts that git takes, so that
 * its counts are git's and no pair of files takes long.
 */

/** For each old line, its position among the new ones, or -1. */
export function matchLines(old: readonly string[], current: readonly string[]): Int32Array {
  const partners = new Int32Array(old.length).fill(-1);
  const shorter = Math.min(old.length, current.length);
  let [head, tail] = [0, 0];
  for (; head < shorter && old[head] === current[head]; head++) partners[head] = head;
  for (; head + tail < shorter && old.at(-1 - tail) === current.at(-1 - tail); tail++)
    partners[old.length - 1 - tail] = current.length - 1 - tail;
  if (head + tail === shorter) return partners;

  const ids = new Map<string, number>();
  const idOf = (line: string): number => {
    const id = ids.get(line) ?? ids.size;
    if (id === ids.size) ids.set(line, id);
    return id;
  };
  const [a, b] = [old.map(idOf), current.map(idOf)];
  const [rowsOfA, rowsOfB] = [candidates(a, b, head, tail, ids.size), candidates(b, a, head, tail, ids.size)];
  const search = new Search(
    rowsOfA.map((row) => a[row] ?? 0),
    rowsOfB.map((row) => b[row] ?? 0),
  );
  search.run((x, y) => (partners[rowsOfA[x] ?? 0] = rowsOfB[y] ?? 0));
  return partners;
}

/** The least power of two whose square exceeds `n`. */
function roughRoot(n: number): number {
  return 2 ** Math.ceil((32 - Math.clz32(n)) / 2);
}

/** The rows worth matching: not those that the other text lacks, nor a commonplace line in the midst of those. */
function candidates(
  own: readonly number[],
  other: readonly number[],
  head: number,
  tail: number,
  ids: number,
): Int32Array {
  const counts = new Int32Array(ids);
  for (const id of other) counts[id] = (counts[id] ?? 0) + 1;
  const matches = own.slice(head, own.length - tail).map((id) => counts[id] ?? 0);
  const commonplace = Math.min(roughRoot(own.length), 1024);
  const isAmidNew = (row: number): boolean => {
    let balance = -6;
    for (let step = -1; step <= 1; step += 2) {
      let unmatched = 0;
      for (let at = row + step; Math.abs(at - row) <= 100 && at >= 0 && at < matches.length; at += step) {
        const found = matches[at] ?? 0;
        if (found === 0) unmatched++;
        else if (found >= commonplace) balance -= 3;
        else break;
      }
      if (unmatched === 0) return false;
      balance += unmatched;
    }
    return balance > 0;
  };
  const rows: number[] = [];
  matches.forEach((found, row) => found > 0 && !(found >= commonplace && isAmidNew(row)) && rows.push(head + row));
  return Int32Array.from(rows);
}

/** A part of the edit graph, from its corner (x0, y0) up to (x1, y1). */
type Box = [x0: number, y0: number, x1: number, y1: number];

class Search {
  readonly #a: Int32Array;
  readonly #b: Int32Array;
  /** The farthest x on each diagonal, from the start and from the end. Diagonal x - y is at `x - y + #origin`. */
  readonly #ahead: Int32Array;
  readonly #behind: Int32Array;
  readonly #origin: number;
  readonly #patience: number;

  constructor(a: Int32Array, b: Int32Array) {
    const diagonals = a.length + b.length + 3;
    [this.#a, this.#b, this.#origin] = [a, b, b.length + 1];
    [this.#ahead, this.#behind] = [new Int32Array(diagonals), new Int32Array(diagonals)];
    this.#patience = Math.max(roughRoot(diagonals), 256);
  }

  run(onMatch: (x: number, y: number) => void): void {
    const [a, b] = [this.#a, this.#b];
    const boxes: Box[] = [[0, 0, a.length, b.length]];
    for (let box = boxes.pop(); box; box = boxes.pop()) {
      let [x0, y0, x1, y1] = box;
      while (x0 < x1 && y0 < y1 && a[x0] === b[y0]) onMatch(x0++, y0++);
      while (x0 < x1 && y0 < y1 && a[x1 - 1] === b[y1 - 1]) onMatch(--x1, --y1);
      if (x0 === x1 || y0 === y1) continue;
      const [x, y] = this.#waypoint([x0, y0, x1, y1]);
      boxes.push([x0, y0, x, y], [x, y, x1, y1]);
    }
  }

  /** Where the two searches meet or, if that takes too many edits, the farthest that either came. */
  #waypoint(box: Box): [number, number] {
    const [x0, y0, x1, y1] = box;
    const [a, b, ahead, behind, origin] = [this.#a, this.#b, this.#ahead, this.#behind, this.#origin];
    const [start, end] = [x0 - y0 + origin, x1 - y1 + origin];
    const [down, up] = [new Front(start, box, origin), new Front(end, box, origin)];
    const isOdd = (start - end) % 2 !== 0;
    [ahead[start], behind[end]] = [x0, x1];
    for (let edits = 0; edits < this.#patience; edits++) {
      down.widen(ahead, -1);
      for (let k = down.high; k >= down.low; k -= 2) {
        let x = Math.max((ahead[k - 1] as number) + 1, ahead[k + 1] as number);
        let y = x - k + origin;
        for (; x < x1 && y < y1 && a[x] === b[y]; y++) x++;
        ahead[k] = x;
        if (isOdd && up.has(k) && (behind[k] as number) <= x) return [x, y];
      }
      up.widen(behind, 2 ** 30);
      for (let k = up.high; k >= up.low; k -= 2) {
        let x = Math.min(behind[k - 1] as number, (behind[k + 1] as number) - 1);
        let y = x - k + origin;
        for (; x > x0 && y > y0 && a[x - 1] === b[y - 1]; y--) x--;
        behind[k] = x;
        if (!isOdd && down.has(k) && x <= (ahead[k] as number)) return [x, y];
      }
    }
    const [forward, backward] = [down.farthest(ahead, x0 + y0), up.farthest(behind, x1 + y1)];
    return forward.distance > backward.distance ? forward.point : backward.point;
  }
}

/** The diagonals that one search has reached: every second one from `low` to `high`. */
class Front {
  low: number;
  high: number;
  readonly #box: Box;
  readonly #origin: number;

  constructor(diagonal: number, box: Box, origin: number) {
    this.low = this.high = diagonal;
    this.#box = box;
    this.#origin = origin;
  }

  has(diagonal: number): boolean {
    return diagonal >= this.low && diagonal <= this.high;
  }

  /** Allows one more edit. `never` is an x that loses every comparison. */
  widen(reach: Int32Array, never: number): void {
    const box = this.#box;
    if (this.low > box[0] - box[3] + this.#origin) reach[--this.low - 1] = never;
    else this.low++;
    if (this.high < box[2] - box[1] + this.#origin) reach[++this.high + 1] = never;
    else this.high--;
  }

  farthest(reach: Int32Array, from: number): { distance: number; point: [number, number] } {
    const [x0, y0, x1, y1] = this.#box;
    let best = { distance: -1, point: [x0, y0] as [number, number] };
    for (let k = this.high; k >= this.low; k -= 2) {
      const slope = k - this.#origin;
      const x = Math.max(Math.min(reach[k] as number, x1, y1 + slope), x0, y0 + slope);
      const distance = Math.abs(2 * x - slope - from);
      if (distance > best.distance) best = { distance, point: [x, x - slope] };
    }
    return best;
  }
}
