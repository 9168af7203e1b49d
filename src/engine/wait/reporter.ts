import type { ObjectReference } from '../model/results.js';
import type { Session } from '../session/session.js';
import type { Diagnoser, Diagnosis } from './diagnose.js';

/** Says why one object is still awaited, each time that the reason changes. */
export class WaitReporter {
  lastMessage: string | undefined;
  readonly #session: Session;
  readonly #diagnoser: Diagnoser;
  readonly #object: ObjectReference;
  readonly #shownLogs = new Set<string>();

  constructor(session: Session, diagnoser: Diagnoser, object: ObjectReference) {
    this.#session = session;
    this.#diagnoser = diagnoser;
    this.#object = object;
  }

  /** `status` is what the object's own status says. A problem of its pods tells more, and is reported instead. */
  async say(status: string | undefined, diagnosis: Diagnosis | undefined): Promise<void> {
    const message = diagnosis?.message ?? status;
    if (message === this.lastMessage) return;
    this.lastMessage = message;
    if (!diagnosis) return this.#session.report('waiting', this.#object, message);
    const log = await this.#diagnoser.logOf(diagnosis.problem);
    const details = this.#shownLogs.has(log.join('\n')) ? [] : log;
    this.#shownLogs.add(log.join('\n'));
    this.#session.emit({ type: 'object', phase: 'waiting', object: this.#object, message, details });
  }
}
