/** What a stack knows of its members and its history. Nothing in it is secret. */

import type { FieldPath } from '../../objects/field-path.js';
import type { Identity, IdentityKey } from '../../objects/identity.js';
import type { Role } from '../../program/authoring/options.js';
import type { Revision } from '../model/results.js';

/** What the stack knows of one member. Without a `uid`, it is an intent: the object may or may not have been created. */
export interface InventoryEntry {
  identity: Identity;
  /** The version that it was last applied in. */
  apiVersion: string;
  uid?: string;
  /** The digest of what was applied. */
  desiredHash?: string;
  /** The digest of the live fields that this made ours. */
  liveHash?: string;
  /** As `wanted`, but with no secret in it and no value of another member, so a reader can work it out too. */
  redactedHash?: string;
  protect?: true;
  retain?: true;
  role?: Role;
  /** `namespace/name` of the Helm release that a hook or an adopted object belongs to. */
  chart?: string;
  /** The revision that created the object or first applied the patch. It is dropped once a revision succeeds. */
  createdIn?: number;
  /** The revision that took the object over. No rollback deletes such an object. */
  adoptedIn?: number;
  /** Set for a Job that the cluster deletes once it has ended. */
  expires?: true;
  /** The versions of a task that have succeeded. */
  done?: string[];
  /** The fields that `live` leaves out, because they are somebody else's to change. */
  ignore?: FieldPath[];
  /** The fields that hold secrets. */
  secret?: FieldPath[];
  /** Set if the program gives the object only for the real value of a secret. */
  conditional?: true;
  /** The keys of the members that it refers to or depends on. */
  after?: IdentityKey[];
}

/** The value of a secret output is in the vault. */
export type StoredOutput = { value: unknown } | { secret: true };

export interface ChartRecord {
  /** A digest of which objects it has, and of its hooks. */
  contentHash: string;
  /** The operation whose hooks have not all run. */
  pending?: 'install' | 'upgrade' | 'rollback' | 'delete' | undefined;
}

export interface Inventory {
  /** By the key of each identity. */
  entries: Map<IdentityKey, InventoryEntry>;
  /** The oldest first. */
  revisions: Revision[];
  outputs: Record<string, StoredOutput>;
  /** By `namespace/name` of each release. */
  charts: Record<string, ChartRecord>;
  /** What the program has asked to have remembered. */
  memo: Record<string, string>;
}

export function emptyInventory(): Inventory {
  return { entries: new Map(), revisions: [], outputs: {}, charts: {}, memo: {} };
}

/** Entries, revisions and outputs are replaced and never changed, so copies share them. */
export function copyInventory(inventory: Inventory): Inventory {
  return {
    ...inventory,
    entries: new Map(inventory.entries),
    charts: { ...inventory.charts },
    memo: { ...inventory.memo },
  };
}
