/** Shows many runs on stderr. A terminal gets one live line for each run, and a log gets whole lines, led by the run's name. */

import { cached, groupBy } from '../../base/collections.js';
import { formatDuration } from '../../base/duration.js';
import type { RunTarget, WorkspaceEvent, WorkspacePlan } from '../../engine/workspace/results.js';
import { LiveArea, type LiveLines } from '../terminal/live-area.js';
import { alignColumns, painterFor, type Style } from '../terminal/terminal.js';
import { formatObjectEvent, formatRemark, Tally } from './progress.js';

type RunPhase = Extract<WorkspaceEvent, { type: 'run' }>['phase'];

interface Row {
  name: string;
  phase: RunPhase | 'planning';
  tally: Tally;
  started?: number;
  ended?: number;
}

/** In the order in which they keep their lines on a screen that is too small for all. */
const STATES: Record<Row['phase'], [sign: string, label: string, style: Style]> = {
  failed: ['✗', 'failed', 'red'],
  started: ['', 'running', 'cyan'],
  planning: ['', 'planning', 'dim'],
  planned: ['·', 'queued', 'dim'],
  skipped: ['-', 'skipped', 'yellow'],
  succeeded: ['✓', 'succeeded', 'green'],
};

export class RunBoard {
  readonly area = new LiveArea((screen) => this.#liveLines(screen));
  readonly #paint = painterFor(process.stderr);
  readonly #rows = new Map<string, Row>();
  readonly #total = new Tally();

  show(event: WorkspaceEvent): void {
    const { area } = this;
    if (event.type === 'connected') for (const run of event.runs) this.#rowOf(run);
    if ((event.type !== 'run' && event.type !== 'object') || !event.run)
      return area.add(...formatRemark(event, true, this.#paint));
    const row = this.#rowOf(event.run);
    const led = (lines: string[]): string[] => lines.map((line) => `${this.#paint(row.name, 'cyan')}: ${line}`);
    if (event.type === 'object') {
      for (const tally of [row.tally, this.#total]) tally.add(event);
      const stays = !area.isLive || event.details !== undefined || event.phase === 'failed';
      return area.add(...(stays ? led(formatObjectEvent(event, this.#paint)) : []));
    }
    row.phase = event.phase;
    if (event.phase !== 'planned') row[event.phase === 'started' ? 'started' : 'ended'] = Date.now();
    area.add(
      ...(area.isLive || event.phase === 'planned' ? [] : led([this.#paint(event.phase, STATES[event.phase][2])])),
    );
  }

  get summary(): string {
    return this.#total.summary;
  }

  /** A row for each run, with its result. */
  table({ runs }: WorkspacePlan): string[] {
    const cells = runs.map((run) => {
      const { tally, started, ended } = this.#rowOf(run);
      const time = started !== undefined && ended !== undefined ? formatDuration(ended - started) : '';
      return [run.name, run.context, run.result, time, tally.summary];
    });
    const [head = [], ...rows] = alignColumns([['RUN', 'CONTEXT', 'RESULT', 'TIME', 'CHANGES'], ...cells]);
    const paint = this.#paint;
    return [
      '',
      paint(head.join('  '), 'bold'),
      ...rows.map((row, index) =>
        row
          .map((cell, column) => paint(cell, column === 2 ? STATES[runs[index]?.result ?? 'skipped'][2] : undefined))
          .join('  ')
          .trimEnd(),
      ),
    ];
  }

  #rowOf({ name }: RunTarget): Row {
    return cached(this.#rows, name, () => ({ name, phase: 'planning', tally: new Tally() }));
  }

  #liveLines({ rows: height, columns, spinner }: Parameters<LiveLines>[0]): string[] {
    const all = [...this.#rows.values()];
    const urgency = ({ phase }: Row): number => Object.keys(STATES).indexOf(phase);
    const byUrgency = all.toSorted((a, b) => urgency(a) - urgency(b));
    const hidden = new Set(all.length > height ? byUrgency.slice(height - 1) : []);
    const width = Math.max(...all.map(({ name }) => name.length));
    const lines = all
      .filter((row) => !hidden.has(row))
      .map(({ name, phase, tally }) => {
        const [sign, label, style] = STATES[phase];
        const [awaited, ...others] = phase === 'started' ? tally.pending.values() : [];
        const detail =
          awaited === undefined
            ? tally.summary
            : `${others.length > 0 ? `(1 of ${others.length + 1}) ` : ''}${awaited}`;
        return `${this.#paint(sign || spinner, style)} ${this.#paint(
          `${name.padEnd(width)}  ${label.padEnd(9)}  ${detail}`,
        )
          .trimEnd()
          .slice(0, columns - 2)}`;
      });
    const rest = [...groupBy(hidden, ({ phase }) => STATES[phase][1])].map(
      ([label, { length }]) => `${length} ${label}`,
    );
    return rest.length > 0 ? [...lines, this.#paint(`  and ${rest.join(', ')}`.slice(0, columns), 'dim')] : lines;
  }
}
