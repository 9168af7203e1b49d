import { randomBytes } from 'node:crypto';
import { Secret } from '../../generated/api/core/v1.js';
import type { FieldPath } from '../../objects/field-path.js';
import { canonicalJson } from '../../objects/json.js';
import type { Fields, Manifest } from '../../objects/object.js';
import type { Hook } from '../../program/options.js';
import { SHORTEST_MASKED } from '../../program/secret-reader.js';
import { type Fingerprint, fingerprintOf } from '../fingerprints.js';
import { FIELD_MANAGER, type Session } from '../session.js';
import { recordMetadata } from './records.js';

/** The values that a patch found in its target, and puts back when it lets go of them. */
export interface Displaced {
  uid: string;
  values: [path: FieldPath, value: unknown][];
}

const KEPT_FINGERPRINTS = 1000;

/** The secret part of a stack's state. A read-only session sees none of it. */
export class Vault {
  /** The key for digests of secret content. A new stack's is fresh, and is stored with its first write. */
  readonly key: Buffer | undefined;
  outputs: Fields;
  /** By the key of each patch's target. */
  readonly displaced: Map<string, Displaced>;
  /** The hooks of deletion and rollback, by chart. */
  readonly hooks: Record<string, { manifest: Manifest; hook: Hook | undefined; secret?: FieldPath[] }[]>;
  readonly #session: Session;
  #fingerprints: Fingerprint[];
  #stored: string | undefined;
  #writing: Promise<unknown> = Promise.resolve();

  constructor(session: Session, secret: Secret | undefined) {
    const read = (name: string): Buffer => Buffer.from(secret?.data?.[name] ?? '', 'base64');
    this.#session = session;
    if (!session.readOnly) this.key = secret ? read('key') : randomBytes(32);
    this.outputs = JSON.parse(read('outputs').toString() || '{}') as Fields;
    this.displaced = new Map(
      Object.entries(JSON.parse(read('displaced').toString() || '{}') as Record<string, Displaced>),
    );
    this.hooks = JSON.parse(read('hooks').toString() || '{}') as Vault['hooks'];
    this.#fingerprints = JSON.parse(read('fingerprints').toString() || '[]') as Fingerprint[];
    if (this.key) session.secrets.addFingerprints(this.#fingerprints, this.key);
    this.#stored = secret && canonicalJson(this.#data());
  }

  get exists(): boolean {
    return this.#stored !== undefined;
  }

  /** Notes the secrets that this command has read, so that later ones can mask them after a rotation. */
  noteSecrets(): void {
    const { key } = this;
    if (!key) return;
    const known = new Set(this.#fingerprints.map(([, digest]) => digest));
    const fresh = [...new Set(this.#session.secretReader.bySource.values())]
      .filter((value) => value.length >= SHORTEST_MASKED)
      .map((value) => fingerprintOf(value, key))
      .filter(([, digest]) => !known.has(digest));
    this.#fingerprints = [...this.#fingerprints, ...fresh].slice(-KEPT_FINGERPRINTS);
  }

  /** Stores whatever has changed. Calls take turns, so an older form never lands after a newer. */
  save(): Promise<void> {
    const write = async (): Promise<void> => {
      const data = this.#data();
      if (canonicalJson(data) === this.#stored) return;
      await this.#session.client.apply(Secret({ metadata: recordMetadata(this.#session), data }), {
        fieldManager: FIELD_MANAGER,
        force: true,
      });
      this.#stored = canonicalJson(data);
    };
    const writing = this.#writing.then(write, write);
    this.#writing = writing;
    return writing;
  }

  #data(): Record<string, string> {
    const encode = (value: unknown): string => Buffer.from(canonicalJson(value)).toString('base64');
    return {
      key: this.key?.toString('base64') ?? '',
      outputs: encode(this.outputs),
      hooks: encode(this.hooks),
      fingerprints: encode(this.#fingerprints),
      displaced: encode(Object.fromEntries(this.displaced)),
    };
  }
}
