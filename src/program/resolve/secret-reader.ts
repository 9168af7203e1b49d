import type { SecretExpression } from '../../objects/reference.js';

/** Anything shorter turns up in ordinary words, where masking it would both garble them and give it away. */
export const SHORTEST_MASKED = 4;

/** Reads each secret at most once for one operation, so that all of the operation sees the same value. */
export class SecretReader {
  /** The secrets that the operation has met, by the names of their sources. */
  readonly bySource = new Map<string, string>();
  readonly #signal: AbortSignal | undefined;
  readonly #reads = new WeakMap<SecretExpression, Promise<string>>();

  constructor(signal?: AbortSignal) {
    this.#signal = signal;
  }

  read(secret: SecretExpression, folder: string): Promise<string> {
    const read = this.#reads.get(secret) ?? secret.read(folder, this.#signal);
    this.#reads.set(secret, read);
    return read;
  }
}
