import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { KubelatheError } from '../../base/errors.js';
import { microTime } from '../../base/time.js';
import type { Live } from '../../client/live.js';
import { Lease } from '../../generated/api/coordination/v1.js';
import type { Session } from '../session/session.js';
import { describeHolder, isKnownDead, newHolderIdentity } from './lease-holder.js';
import { compareAndSwap, stateMetadata } from './state-objects.js';

const LEASE_SECONDS = 12;
const RENEW_INTERVAL = 2000;
/** A holder gives up this long after its last renewal, which is before anyone else may take over. */
const HOLD_LIMIT = 10_000;
const POLL_INTERVAL = 250;
/** Long enough for the last requests of a killed process to land or be dropped. */
const DEAD_HOLDER_GRACE = 500;
/** A Lease this far past its end has lapsed, whatever the holder's clock said. */
const CLOCK_SKEW = 60_000;

export function lockedError({ stack }: Session, problem: string): KubelatheError {
  return new KubelatheError('locked', `another run ${problem} the stack ${stack}`, {
    hint: 'Run the command again when it has ended, or wait for it with --lock-timeout 10m.',
  });
}

/**
 * Resolves once no live run holds the stack, with the lapsed Lease if there is one. A holder is judged by whether its
 * Lease changes while we look, so clocks need not agree. One that proves alive after `deadline` is an error.
 */
export async function waitForLease(session: Session, deadline: number): Promise<Live<Lease> | undefined> {
  let seen: Live<Lease> | undefined;
  let since = 0;
  for (;;) {
    const lease = await session.client.find(Lease, stateMetadata(session));
    const { holderIdentity, leaseDurationSeconds = LEASE_SECONDS, renewTime = '' } = lease?.spec ?? {};
    if (!holderIdentity) return lease;
    const changed = lease?.metadata.resourceVersion !== seen?.metadata.resourceVersion;
    if (seen && changed && Date.now() >= deadline)
      throw lockedError(session, `(${describeHolder(holderIdentity)}) is changing`);
    if (!seen) session.emit({ type: 'note', message: `Waiting for the lock of ${describeHolder(holderIdentity)}` });
    if (changed) [seen, since] = [lease, Date.now()];
    const patience = isKnownDead(holderIdentity) ? DEAD_HOLDER_GRACE : leaseDurationSeconds * 1000;
    if (Date.now() - since >= patience || Date.now() - Date.parse(renewTime) > patience + CLOCK_SKEW) return lease;
    await sleep(POLL_INTERVAL);
    if (session.signal?.aborted) throw new KubelatheError('interrupted', 'stopped on request, before any change');
  }
}

/** The right to write to a stack: a Lease that is renewed for as long as the run lasts. */
export class Lock {
  readonly #session: Session;
  readonly #holder = newHolderIdentity();
  readonly #lost = new AbortController();
  readonly #released = new AbortController();
  #lease: Live<Lease> | undefined;
  #renewedAt = 0;
  #renewing: Promise<void> | undefined;

  private constructor(session: Session) {
    this.#session = session;
    setMaxListeners(0, this.#lost.signal);
  }

  /** Takes the place that `waitForLease` found, or returns `undefined` if another run was quicker. */
  static async take(session: Session, lapsed: Live<Lease> | undefined): Promise<Lock | undefined> {
    const lock = new Lock(session);
    lock.#lease = lapsed;
    // The holder of a lapsed Lease may have woken since, and deleted the Lease.
    if (!(await lock.#write())) return lapsed && Lock.take(session, undefined);
    lock.#renewing = lock.#keepRenewing();
    return lock;
  }

  /** Aborts when the lock is lost. Reading it checks the clock, since timers are late after the machine has slept. */
  get signal(): AbortSignal {
    if (!this.#released.signal.aborted && Date.now() - this.#renewedAt > HOLD_LIMIT) this.#lose();
    return this.#lost.signal;
  }

  /** Never throws: a Lease that cannot be deleted lapses. */
  async release(): Promise<void> {
    const { signal } = this;
    this.#released.abort();
    await this.#renewing;
    if (signal.aborted || !this.#lease) return;
    const { uid, resourceVersion } = this.#lease.metadata;
    const options = { preconditions: { uid, resourceVersion }, signal: AbortSignal.timeout(RENEW_INTERVAL) };
    await this.#session.client.delete(Lease, this.#lease.metadata, options).catch(() => {});
  }

  async #keepRenewing(): Promise<void> {
    for (;;) {
      await sleep(RENEW_INTERVAL, undefined, { signal: this.#released.signal, ref: false }).catch(() => {});
      if (this.#released.signal.aborted || this.signal.aborted) return;
      const remaining = AbortSignal.timeout(Math.max(this.#renewedAt + HOLD_LIMIT - Date.now(), 0));
      if (!(await this.#write(remaining).catch(() => !remaining.aborted))) this.#lose();
    }
  }

  async #write(signal?: AbortSignal): Promise<boolean> {
    const started = Date.now();
    const spec = { holderIdentity: this.#holder, leaseDurationSeconds: LEASE_SECONDS, renewTime: microTime() };
    const lease = Lease({ metadata: stateMetadata(this.#session), spec });
    const written = await compareAndSwap(
      this.#session,
      lease,
      this.#lease,
      (found) => found.spec?.holderIdentity === this.#holder,
      signal,
    );
    if (written) [this.#lease, this.#renewedAt] = [written, started];
    return written !== undefined;
  }

  #lose(): void {
    this.#lost.abort(
      new KubelatheError('locked', `this run lost its lock on the stack ${this.#session.stack}, and stopped`, {
        hint: 'Run the command again to finish.',
      }),
    );
  }
}
