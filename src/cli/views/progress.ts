import type { EngineEvent, Phase } from '../../engine/model/results.js';
import { displayName, type IdentityKey, identityOf, keyOf } from '../../objects/identity.js';
import { isInteractive, type Paint, painterFor, type Style, writeLines } from '../terminal/terminal.js';

const PHASES: Record<Phase, Style> = {
  created: 'green',
  updated: 'yellow',
  replaced: 'magenta',
  adopted: 'cyan',
  released: 'cyan',
  waiting: 'dim',
  ready: 'green',
  deleting: 'dim',
  deleted: 'red',
  failed: 'red',
};

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME = 80;
const MOST_PENDING = 10;

/** For a command that changes nothing, and so has no progress to show. */
export function showEvent(event: EngineEvent): void {
  if (event.type !== 'planned' && event.type !== 'object')
    writeLines(process.stderr, [formatRemark(event, painterFor(process.stderr))]);
}

function formatRemark(event: Exclude<EngineEvent, { type: 'planned' | 'object' }>, paint: Paint): string {
  if (event.type === 'target')
    return paint(`Stack ${event.stack} in namespace ${event.namespace} on ${event.context} (${event.server})`, 'bold');
  return event.type === 'warning'
    ? `${paint('warning:', 'yellow')} ${paint(event.message)}`
    : paint(event.message, 'dim');
}

/** Shows a run on stderr. On a terminal, what is still awaited is redrawn in place; elsewhere, each event is a line. */
export class Progress {
  readonly #paint = painterFor(process.stderr);
  readonly #live = isInteractive(process.stderr);
  readonly #pending = new Map<IdentityKey, string>();
  readonly #totals = new Map<Phase, number>();
  #finished: string[] = [];
  #drawn = 0;
  #frame = 0;
  #timer: NodeJS.Timeout | undefined;

  show(event: Exclude<EngineEvent, { type: 'planned' }>): void {
    const paint = this.#paint;
    if (event.type === 'object') {
      const { phase, message, details } = event;
      const key = keyOf(identityOf({ ...event.object, metadata: event.object }));
      const name = displayName(event.object);
      const text = message ? `${name}: ${message}` : name;
      this.#totals.set(phase, (this.#totals.get(phase) ?? 0) + 1);
      const isPending = this.#live && (phase === 'waiting' || phase === 'deleting');
      if (isPending) this.#pending.set(key, text);
      else this.#pending.delete(key);
      // A pod's problem gets a permanent line, since a redrawn line is cut to the terminal's width.
      if (!isPending || details) {
        this.#finished.push(
          `${paint(phase.padEnd(8), PHASES[phase])} ${paint(text)}`,
          ...(details ?? []).map((line) => `${' '.repeat(8)} ${paint(line, 'dim')}`),
        );
      }
    } else this.#finished.push(formatRemark(event, paint));
    this.#timer ??= setInterval(() => this.#draw(), FRAME).unref();
  }

  /** What has been changed so far, such as `2 created, 1 deleted`. */
  get summary(): string {
    const changes = (['created', 'adopted', 'updated', 'replaced', 'released', 'deleted'] as const).filter((phase) =>
      this.#totals.has(phase),
    );
    return changes.map((phase) => `${this.#totals.get(phase)} ${phase}`).join(', ');
  }

  /** Writes what is outstanding and stops redrawing, so that something else may be printed. */
  flush(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#pending.clear();
    this.#draw();
  }

  #draw(): void {
    const { columns, rows } = process.stderr;
    const spinner = SPINNER.charAt(this.#frame++ % SPINNER.length);
    const room = Math.max(Math.min(MOST_PENDING, (rows || 24) - 3), 1);
    const waits = [...this.#pending.values()];
    const shown = [...waits.slice(0, room), ...(waits.length > room ? [`and ${waits.length - room} more`] : [])];
    // A line that wrapped would throw off the count of lines to erase.
    const live = shown.map(
      (text) => `${this.#paint(spinner, 'cyan')} ${this.#paint(text).slice(0, (columns || 80) - 3)}`,
    );
    if (this.#drawn > 0) process.stderr.write(`\u001B[${this.#drawn}A\u001B[0J`);
    writeLines(process.stderr, [...this.#finished, ...live]);
    [this.#finished, this.#drawn] = [[], live.length];
  }
}
