import { createHash, randomBytes } from 'node:crypto';
import type { Live } from '../../client/live.js';
import { ConfigMap, Secret } from '../../generated/api/core/v1.js';
import { KubelatheError, messageOf } from '../../objects/errors.js';
import { groupKindOf } from '../../objects/identity.js';
import { packageVersion } from '../../objects/installation.js';
import { FIELD_MANAGER, type Session } from '../session.js';
import {
  decodeInventory,
  emptyInventory,
  encodeInventory,
  FORMAT,
  type Inventory,
  inventoryText,
} from './inventory.js';
import { isRecordName, RECORD_LABEL, recordMetadata, swapRecord } from './records.js';

const ID_LABEL = 'applyset.kubernetes.io/id';
/** Leaves the parent room for its annotations within the 1 MiB of a ConfigMap. */
const PART_BYTES = 700 * 1024;

/** A stack's state in the cluster: an ApplySet parent that holds the inventory, or names the parts that do. */
export class Store {
  /** The key for digests of secret content. A new stack's is fresh, and is stored with its first write. */
  readonly key: Buffer;
  readonly #session: Session;
  #parent: Live<ConfigMap> | undefined;
  #keyIsStored: boolean;
  #inventory: Inventory;

  private constructor(
    session: Session,
    parent: Live<ConfigMap> | undefined,
    inventory: Inventory,
    key: string | undefined,
  ) {
    this.#session = session;
    this.#parent = parent;
    this.#inventory = inventory;
    this.#keyIsStored = key !== undefined;
    this.key = key === undefined ? randomBytes(32) : Buffer.from(key, 'base64');
  }

  static async open(session: Session): Promise<Store> {
    const { client } = session;
    const [parent, secret] = await Promise.all([
      client.find(ConfigMap, recordMetadata(session)),
      client.find(Secret, recordMetadata(session)),
    ]);
    for (const record of [parent, secret]) {
      if (record && record.metadata.labels?.[RECORD_LABEL] !== session.stack) {
        throw new KubelatheError(
          'not-ours',
          `${record.kind} ${session.namespace}/${session.stateName} exists, and is not the state of a stack`,
          { hint: 'Give the stack another name.' },
        );
      }
    }
    return new Store(
      session,
      parent,
      parent ? await readInventory(session, parent) : emptyInventory(),
      secret?.data?.key,
    );
  }

  get exists(): boolean {
    return this.#parent !== undefined;
  }

  /** Whether an interrupted run left a record behind, though there is no inventory. */
  get hasRemains(): boolean {
    return this.#keyIsStored;
  }

  get inventory(): Inventory {
    return this.#inventory;
  }

  holds(inventory: Inventory): boolean {
    return this.exists && inventoryText(inventory) === inventoryText(this.#inventory);
  }

  /** Whether no other run has written since this one read. */
  async isCurrent(): Promise<boolean> {
    const parent = await this.#session.client.find(ConfigMap, recordMetadata(this.#session));
    return parent?.metadata.resourceVersion === this.#parent?.metadata.resourceVersion;
  }

  /** Replaces the inventory in one step: parts are written first, and the parent then switches to them. */
  async save(inventory: Inventory): Promise<void> {
    if (this.holds(inventory) && this.#keyIsStored) return;
    const session = this.#session;
    const bytes = encodeInventory(inventory);
    const [parts] = await Promise.all([bytes.length > PART_BYTES ? this.#writeParts(bytes) : [], this.#saveKey()]);
    const parent = ConfigMap({
      metadata: {
        ...recordMetadata(session),
        labels: { [RECORD_LABEL]: session.stack, [ID_LABEL]: session.id },
        annotations: applySetAnnotations(session, inventory),
      },
      data: { format: String(FORMAT), ...(parts.length > 0 && { parts: parts.join('\n') }) },
      ...(parts.length === 0 && { binaryData: { inventory: bytes.toString('base64') } }),
    });
    const isOurWrite = ({ data, binaryData }: ConfigMap): boolean =>
      data?.parts === parent.data?.parts && binaryData?.inventory === parent.binaryData?.inventory;
    const written = await swapRecord(session, parent, this.#parent, isOurWrite);
    if (!written)
      throw new KubelatheError('locked', `another run changed the state of the stack ${session.stack}`, {
        hint: 'Run the command again.',
      });
    const hadParts = this.#parent?.data?.parts !== undefined;
    [this.#parent, this.#inventory] = [written, { ...inventory, entries: new Map(inventory.entries) }];
    if (hadParts || parts.length > 0) await this.#sweep(ConfigMap, [session.stateName, ...parts]);
  }

  /** Deletes every record but the Lease. The inventory must be empty, so that any part of this may be left undone. */
  async erase(): Promise<void> {
    await Promise.all([this.#sweep(Secret, []), this.#sweep(ConfigMap, [this.#session.stateName])]);
    await this.#session.client.delete(ConfigMap, recordMetadata(this.#session));
  }

  async #saveKey(): Promise<void> {
    if (this.#keyIsStored) return;
    const secret = Secret({ metadata: recordMetadata(this.#session), data: { key: this.key.toString('base64') } });
    await this.#session.client.apply(secret, { fieldManager: FIELD_MANAGER, force: true });
    this.#keyIsStored = true;
  }

  #writeParts(bytes: Buffer): Promise<string[]> {
    const session = this.#session;
    const chunks = Array.from({ length: Math.ceil(bytes.length / PART_BYTES) }, (_, index) =>
      bytes.subarray(index * PART_BYTES, (index + 1) * PART_BYTES),
    );
    return Promise.all(
      chunks.map(async (chunk) => {
        const name = `kubelathe-part.${session.stack}.${createHash('sha256').update(chunk).digest('hex').slice(0, 16)}`;
        const part = ConfigMap({
          metadata: recordMetadata(session, name),
          binaryData: { inventory: chunk.toString('base64') },
        });
        await session.client.apply(part, { fieldManager: FIELD_MANAGER, force: true });
        return name;
      }),
    );
  }

  async #sweep(kind: typeof ConfigMap | typeof Secret, keep: readonly string[]): Promise<void> {
    const { client, namespace, stack } = this.#session;
    for await (const { items } of client.metadataPages(kind, { namespace, labelSelector: { [RECORD_LABEL]: stack } })) {
      const spent = items.filter((record) => isRecordName(record) && !keep.includes(record.metadata.name));
      await Promise.all(spent.map(({ metadata }) => client.delete(kind, metadata)));
    }
  }
}

async function readInventory(
  { client, stack, namespace }: Session,
  { data, binaryData }: ConfigMap,
): Promise<Inventory> {
  if (Number(data?.format) > FORMAT) {
    throw new KubelatheError(
      'unreadable-state',
      `the stack ${stack} is stored in format ${data?.format}, and this kubelathe reads up to format ${FORMAT}`,
      { hint: 'Upgrade kubelathe.' },
    );
  }
  const parts = await Promise.all(
    (data?.parts?.split('\n') ?? []).map(
      async (name) => (await client.find(ConfigMap, { name, namespace }))?.binaryData,
    ),
  );
  try {
    return decodeInventory(
      Buffer.concat([binaryData, ...parts].map((part) => Buffer.from(part?.inventory ?? '', 'base64'))),
    );
  } catch (cause) {
    throw new KubelatheError(
      'unreadable-state',
      `the state of the stack ${stack} cannot be read: ${messageOf(cause)}`,
      {
        hint: `If no other run is under way, the ConfigMap ${namespace}/kubelathe.${stack} was edited. Delete it, and \`up\` will know its objects again by their label.`,
        cause,
      },
    );
  }
}

function applySetAnnotations({ namespace }: Session, { entries }: Inventory): Record<string, string> {
  const identities = [...entries.values()].map(({ identity }) => identity);
  const listed = (values: string[]): string => [...new Set(values)].toSorted().join(',');
  return {
    'applyset.kubernetes.io/tooling': `kubelathe/v${packageVersion()}`,
    'applyset.kubernetes.io/contains-group-kinds': listed(identities.map(groupKindOf)),
    'applyset.kubernetes.io/additional-namespaces': listed(
      identities.map((identity) => identity.namespace).filter((each) => each && each !== namespace),
    ),
  };
}
