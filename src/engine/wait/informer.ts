import { groupBy } from '../../base/collections.js';
import type { Client } from '../../client/client.js';
import type { Live } from '../../client/live.js';
import type { SelectOptions } from '../../client/options.js';
import type { KindReference } from '../../objects/kind.js';
import type { KubeObject } from '../../objects/object.js';

/** A copy of some objects that a watch keeps fresh. It only serves to explain, so if the watch is refused it stays empty. */
export class Informer<T extends KubeObject> {
  readonly #objects = new Map<string, Live<T>>();
  readonly #groupOf: (object: Live<T>) => string;
  readonly #filled: Promise<void>;
  #groups: Map<string, Live<T>[]> | undefined;

  constructor(client: Client, kind: KindReference<T>, options: SelectOptions, groupOf: (object: Live<T>) => string) {
    this.#groupOf = groupOf;
    this.#filled = new Promise((onSynced) => {
      const follow = async (): Promise<void> => {
        for await (const { type, object } of client.watch(kind, { ...options, onSynced })) {
          if (type === 'DELETED') this.#objects.delete(object.metadata.uid);
          else this.#objects.set(object.metadata.uid, object);
          this.#groups = undefined;
        }
      };
      follow().then(onSynced, () => onSynced());
    });
  }

  async group(name: string): Promise<Live<T>[]> {
    await this.#filled;
    return (this.#groups ??= groupBy(this.#objects.values(), this.#groupOf)).get(name) ?? [];
  }
}
