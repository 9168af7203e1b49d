import { isInteractive, writeLines } from './terminal.js';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME = 80;

/** Gives at most `rows` lines, of at most `columns` characters: a line that wrapped would throw off the count of lines to erase. */
export type LiveLines = (screen: { rows: number; columns: number; spinner: string }) => string[];

/** Lines on stderr that stay and, on a terminal, lines below them that are redrawn in place. */
export class LiveArea {
  readonly isLive = isInteractive(process.stderr);
  readonly #liveLines: LiveLines;
  #finished: string[] = [];
  #drawn = 0;
  #frame = 0;
  #timer: NodeJS.Timeout | undefined;
  #isHeld = false;

  constructor(liveLines: LiveLines) {
    this.#liveLines = liveLines;
  }

  /** Adds lines that stay, and has the area drawn soon. */
  add(...lines: string[]): void {
    this.#finished.push(...lines);
    if (!this.#isHeld) this.#timer ??= setInterval(() => this.#draw(this.isLive), FRAME).unref();
  }

  /** Writes what is outstanding and stops redrawing, so that something else may be printed. */
  flush(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#draw(false);
  }

  /** Draws nothing while a question is open, though other runs go on. */
  async hold<T>(question: () => Promise<T>): Promise<T> {
    this.flush();
    this.#isHeld = true;
    try {
      return await question();
    } finally {
      this.#isHeld = false;
      this.add();
    }
  }

  #draw(withLive: boolean): void {
    const { columns, rows } = process.stderr;
    const spinner = SPINNER.charAt(this.#frame++ % SPINNER.length);
    const live = withLive
      ? this.#liveLines({ rows: Math.max((rows || 24) - 2, 2), columns: (columns || 80) - 1, spinner })
      : [];
    if (this.#drawn > 0) process.stderr.write(`\u001B[${this.#drawn}A\u001B[0J`);
    writeLines(process.stderr, [...this.#finished, ...live]);
    [this.#finished, this.#drawn] = [[], live.length];
  }
}
