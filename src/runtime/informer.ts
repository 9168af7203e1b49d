import { groupBy } from '../base/collections.js';
import type { Client } from '../client/client.js';
import type { Live } from '../client/live.js';
import type { SelectOptions } from '../client/options.js';
import type { KindReference } from '../objects/kind.js';
import type { KubeObject } from '../objects/object.js';

/** The newest version of an object that a watch has reported, and whether the object has been deleted since. */
export interface CachedObject<T> {
  object: T;
  gone: boolean;
}

export interface InformerOptions<T extends KubeObject> extends SelectOptions {
  /** Keep the last version of each deleted object in the cache. */
  keepDeleted?: boolean;
  /** The key under which `byIndex` finds an object. */
  indexBy?: (object: Live<T>) => string;
  /** Called after each event with the object's UID, and with no UID after each LIST and when the watch fails. */
  onChange?: (uid?: string) => void;
}

/** A cache of the objects of one kind, which a watch keeps up to date until `signal` aborts or the watch fails. */
export class Informer<T extends KubeObject> {
  /** Whether the first LIST is in the cache. */
  hasSynced = false;
  /** The error that ended the watch, such as a 403. */
  failure: unknown;
  /** Resolves once the informer has synced or stopped. It never rejects. */
  readonly started: Promise<void>;
  readonly #options: InformerOptions<T>;
  readonly #cache = new Map<string, CachedObject<Live<T>>>();
  #index: Map<string, Live<T>[]> | undefined;

  constructor(client: Client, kind: KindReference<T>, options: InformerOptions<T>) {
    this.#options = options;
    this.started = new Promise((resolve) => void this.#run(client, kind, resolve).finally(resolve));
  }

  get(uid: string): CachedObject<Live<T>> | undefined {
    return this.#cache.get(uid);
  }

  /** Waits for the first LIST. If that failed, nothing is found. */
  async byIndex(key: string): Promise<Live<T>[]> {
    await this.started;
    this.#index ??= groupBy(
      [...this.#cache.values()].flatMap(({ object, gone }) => (gone ? [] : [object])),
      (object) => this.#options.indexBy?.(object) ?? '',
    );
    return this.#index.get(key) ?? [];
  }

  async #run(client: Client, kind: KindReference<T>, onStarted: () => void): Promise<void> {
    const { keepDeleted, onChange } = this.#options;
    const onSynced = (): void => {
      this.hasSynced = true;
      onChange?.();
      onStarted();
    };
    try {
      for await (const { type, object } of client.watch(kind, { ...this.#options, onSynced })) {
        const gone = type === 'DELETED';
        if (gone && !keepDeleted) this.#cache.delete(object.metadata.uid);
        else this.#cache.set(object.metadata.uid, { object, gone });
        this.#index = undefined;
        onChange?.(object.metadata.uid);
      }
    } catch (error) {
      this.failure = error;
      onChange?.();
    }
  }
}
