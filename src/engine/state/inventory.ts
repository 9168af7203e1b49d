/** The stored form of a stack's state. docs/state.md describes it; what was once written must always be read. */

import { gunzipSync, gzipSync } from 'node:zlib';
import { groupOf, type Identity, keyOf } from '../../objects/identity.js';

export const FORMAT = 1;

/** What the stack knows of one member. Without a `uid`, it is an intent: the object may or may not have been created. */
export interface Entry {
  identity: Identity;
  /** The version that it was last applied in. */
  apiVersion: string;
  uid?: string;
  /** The digest of what was applied. */
  wanted?: string;
  /** The digest of the live fields that this made ours. */
  live?: string;
}

export interface Inventory {
  /** By the key of each identity. */
  entries: Map<string, Entry>;
}

type Row = [
  apiVersion: string,
  kind: string,
  namespace: string,
  name: string,
  uid: string,
  wanted: string,
  live: string,
];

export function emptyInventory(): Inventory {
  return { entries: new Map() };
}

/** Equal inventories give equal text. */
export function inventoryText({ entries }: Inventory): string {
  const objects = [...entries]
    .toSorted(([a], [b]) => (a < b ? -1 : 1))
    .map(([, { identity, apiVersion, uid = '', wanted = '', live = '' }]): Row => [
      apiVersion,
      identity.kind,
      identity.namespace,
      identity.name,
      uid,
      wanted,
      live,
    ]);
  return JSON.stringify({ objects });
}

export function encodeInventory(inventory: Inventory): Buffer {
  return gzipSync(inventoryText(inventory));
}

export function decodeInventory(bytes: Buffer): Inventory {
  const { objects } = JSON.parse(gunzipSync(bytes).toString()) as { objects: Row[] };
  const entries = objects.map(([apiVersion, kind, namespace, name, uid, wanted, live]): Entry => {
    const identity = { group: groupOf({ apiVersion, kind }), kind, namespace, name };
    return { identity, apiVersion, ...(uid && { uid }), ...(wanted && { wanted }), ...(live && { live }) };
  });
  return { entries: new Map(entries.map((entry) => [keyOf(entry.identity), entry])) };
}
