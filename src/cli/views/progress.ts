import { groupBy } from '../../base/collections.js';
import { count } from '../../base/text.js';
import type { EngineEvent, Phase } from '../../engine/model/results.js';
import type { WorkspaceEvent } from '../../engine/workspace/results.js';
import { displayName, type IdentityKey, identityOf, keyOf } from '../../objects/identity.js';
import { LiveArea } from '../terminal/live-area.js';
import { type Paint, painterFor, type Style, writeLines } from '../terminal/terminal.js';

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

const MOST_PENDING = 10;

/** For a command that changes nothing, and so has no progress to show. */
export function eventPrinter(): (event: WorkspaceEvent) => void {
  const paint = painterFor(process.stderr);
  let isPlural = false;
  return (event) => {
    if (event.type === 'connected') isPlural = hasManyRuns(event);
    writeLines(process.stderr, formatRemark(event, isPlural, paint));
  };
}

export function hasManyRuns({ workspace, runs }: Extract<WorkspaceEvent, { type: 'connected' }>): boolean {
  return workspace !== undefined || runs.length > 1;
}

/** The lines for an event that is no progress: which clusters the command is about, a note or a warning. */
export function formatRemark(event: WorkspaceEvent, isPlural: boolean, paint: Paint): string[] {
  if (event.type === 'target' && !isPlural)
    return [
      paint(`Stack ${event.stack} in namespace ${event.namespace} on ${event.context} (${event.server})`, 'bold'),
    ];
  if (event.type === 'connected' && isPlural)
    return [...groupBy(event.runs, ({ context, cluster }) => `${context} (${cluster})`)].map(([cluster, runs]) => {
      const envs = [...new Set(runs.flatMap(({ env }) => env ?? []))];
      return paint(
        `${count(runs.length, 'run')} on ${cluster}${envs.length > 0 ? `, for ${envs.join(', ')}` : ''}`,
        'bold',
      );
    });
  if (event.type !== 'note' && event.type !== 'warning') return [];
  const lead = isPlural && event.run ? `${paint(event.run.name, 'cyan')}: ` : '';
  return [
    lead +
      (event.type === 'warning'
        ? `${paint('warning:', 'yellow')} ${paint(event.message)}`
        : paint(event.message, 'dim')),
  ];
}

export type ObjectEvent = Extract<EngineEvent, { type: 'object' }>;

/** What has happened to the objects of one run, and what the run still waits for. */
export class Tally {
  /** A line for each object that is awaited. */
  readonly pending = new Map<IdentityKey, string>();
  readonly #totals = new Map<Phase, number>();

  add(event: ObjectEvent): void {
    const { phase, object } = event;
    const key = keyOf(identityOf({ ...object, metadata: object }));
    this.#totals.set(phase, (this.#totals.get(phase) ?? 0) + 1);
    if (isPending(event)) this.pending.set(key, describe(event));
    else this.pending.delete(key);
  }

  /** What has been changed so far, such as `2 created, 1 deleted`. */
  get summary(): string {
    const changes = (['created', 'adopted', 'updated', 'replaced', 'released', 'deleted'] as const).filter((phase) =>
      this.#totals.has(phase),
    );
    return changes.map((phase) => `${this.#totals.get(phase)} ${phase}`).join(', ');
  }
}

function isPending({ phase }: ObjectEvent): boolean {
  return phase === 'waiting' || phase === 'deleting';
}

function describe({ object, message }: ObjectEvent): string {
  return message ? `${displayName(object)}: ${message}` : displayName(object);
}

export function formatObjectEvent(event: ObjectEvent, paint: Paint): string[] {
  const { phase, details = [] } = event;
  return [
    `${paint(phase.padEnd(8), PHASES[phase])} ${paint(describe(event))}`,
    ...details.map((line) => `${' '.repeat(8)} ${paint(line, 'dim')}`),
  ];
}

/** Shows one run on stderr. On a terminal, what is still awaited is redrawn in place; elsewhere, each event is a line. */
export class Progress {
  readonly #paint = painterFor(process.stderr);
  readonly #tally = new Tally();
  readonly area = new LiveArea(({ rows, columns, spinner }) => {
    const room = Math.min(MOST_PENDING, rows - 1);
    const waits = [...this.#tally.pending.values()];
    const shown = [...waits.slice(0, room), ...(waits.length > room ? [`and ${waits.length - room} more`] : [])];
    return shown.map((text) => `${this.#paint(spinner, 'cyan')} ${this.#paint(text).slice(0, columns - 2)}`);
  });

  show(event: WorkspaceEvent): void {
    if (event.type !== 'object') return this.area.add(...formatRemark(event, false, this.#paint));
    this.#tally.add(event);
    // A pod's problem gets a permanent line, since a redrawn line is cut to the terminal's width.
    const isRedrawn = this.area.isLive && isPending(event) && !event.details;
    this.area.add(...(isRedrawn ? [] : formatObjectEvent(event, this.#paint)));
  }

  get summary(): string {
    return this.#tally.summary;
  }
}
