import type { SecretExpression } from '../../objects/reference.js';

/** A shorter secret occurs inside ordinary words, where masking would garble the words and reveal the secret. */
export const SHORTEST_MASKED = 4;

export type SecretReads = WeakMap<SecretExpression, Promise<string>>;

/** Reads each secret at most once for one operation, so that all of the operation sees the same value. */
export class SecretReader {
  /** The secrets that the operation has used, by source name. */
  readonly bySource = new Map<string, string>();
  readonly #signal: AbortSignal | undefined;
  readonly #reads: SecretReads;

  /** The runs of one command share their `reads`. */
  constructor(signal?: AbortSignal, reads: SecretReads = new WeakMap()) {
    this.#reads = reads;
    this.#signal = signal;
  }

  read(secret: SecretExpression, folder: string): Promise<string> {
    const read = this.#reads.get(secret) ?? secret.read(folder, this.#signal);
    this.#reads.set(secret, read);
    return read;
  }
}
