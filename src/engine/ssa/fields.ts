/** Walks a live object beside the manifest that is to be applied to it, with the managers of each field. */

import type { FieldPath } from '../../objects/field-path.js';
import { fieldAt, type Fields, isFields, type Manifest } from '../../objects/object.js';
import type { LiveObject } from '../model/live.js';
import {
  type FieldManagerEntry,
  listKeys,
  managersOf,
  managersOfField,
  managersOfItem,
} from '../model/managed-fields.js';

export interface Field {
  /** With list items named by their keys. */
  path: FieldPath;
  /** With list items by their indexes, as the API server's errors have them. */
  position: readonly (string | number)[];
  live: unknown;
  wanted: unknown;
  managers: readonly FieldManagerEntry[];
  parent?: Field;
}

export function rootField(live: LiveObject, wanted: Manifest, fieldManager?: string): Field {
  return { path: [], position: [], live, wanted, managers: managersOf(live, fieldManager) };
}

/** Whether the server treats a value as one field, which a single manager replaces whole. */
export function isAtomic({ live, managers }: Pick<Field, 'live' | 'managers'>): boolean {
  if (Array.isArray(live)) return listKeys(managers) === undefined;
  return !isFields(live) || (managers.length > 0 && managers.every(({ fields }) => Object.keys(fields).length === 0));
}

export function childrenOf(parent: Field): Field[] {
  const { path, position, live, wanted, managers } = parent;
  if (path.length > 0 && isAtomic(parent)) return [];
  if (!Array.isArray(live)) {
    return Object.entries(live as Fields)
      .filter(([name]) => name !== 'managedFields' || path.length !== 1)
      .map(([name, value]) => ({
        path: [...path, name],
        position: [...position, name],
        live: value,
        wanted: fieldAt(wanted, name),
        managers: managersOfField(managers, name),
        parent,
      }));
  }
  const keys = listKeys(managers) ?? [];
  return live.map((item: unknown, index) => ({
    path: [...path, Object.fromEntries(keys.map((name) => [name, fieldAt(item, name)]))],
    position: [...position, index],
    live: item,
    wanted: Array.isArray(wanted) ? (wanted as unknown[]).find((each) => isSameItem(keys, each, item)) : undefined,
    managers: managersOfItem(managers, item),
    parent,
  }));
}

/** A wanted item may leave out a key that has a default. */
export function isSameItem(keys: readonly string[], wanted: unknown, live: unknown): boolean {
  return keys.every(
    (name) => (fieldAt(wanted, name) ?? (name === 'protocol' ? 'TCP' : fieldAt(live, name))) === fieldAt(live, name),
  );
}

/** The fields below one for which `picks` is true. It looks no further into those, nor into any for which it is `skip`. */
export function findFields(field: Field, picks: (field: Field) => boolean | 'skip'): Field[] {
  return childrenOf(field).flatMap((child) => {
    const verdict = picks(child);
    if (verdict === 'skip') return [];
    return verdict ? [child] : findFields(child, picks);
  });
}

export function isOurs({ managers }: Field): boolean {
  return managers.some(({ ours }) => ours);
}

/** Whether a manager other than the stack and a person with kubectl holds some of a field. */
export function hasForeignManager({ managers }: Field): boolean {
  return managers.some(({ ours, isHandEdit }) => !ours && !isHandEdit);
}
