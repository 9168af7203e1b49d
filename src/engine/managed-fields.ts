/** Reads `metadata.managedFields`, the server's record of who set which field. */

import { type Fields, isFields, setField } from '../objects/object.js';
import type { LiveObject } from './live.js';
import { FIELD_MANAGER } from './session.js';

/** A tree of fields. A key is `f:<name>`, `k:<keys of an item>`, `v:<value of an item>`, or `.` for the node itself. */
export interface FieldSet {
  [key: string]: FieldSet;
}

export interface Owner {
  manager: string;
  /** Whether this is the record of our own applies. */
  ours: boolean;
  fields: FieldSet;
}

export function ownersOf(object: LiveObject | undefined, fieldManager = FIELD_MANAGER): Owner[] {
  return (object?.metadata.managedFields ?? []).map(({ manager = '', operation, fieldsV1 }) => ({
    manager,
    ours: manager === fieldManager && operation === 'Apply',
    fields: (fieldsV1 ?? {}) as FieldSet,
  }));
}

/** The owners of one field of what the given owners hold. */
export function ownersOfField(owners: readonly Owner[], name: string): Owner[] {
  return owners.flatMap((owner) => {
    const fields = owner.fields[`f:${name}`];
    return fields ? [{ ...owner, fields }] : [];
  });
}

export function ownersOfItem(owners: readonly Owner[], item: unknown): Owner[] {
  return owners.flatMap((owner) => {
    const fields = Object.entries(owner.fields).find(([key]) => selects(key, item))?.[1];
    return fields ? [{ ...owner, fields }] : [];
  });
}

/** The fields that identify the items of a list, if it merges by key. */
export function listKeys(owners: readonly Owner[]): string[] | undefined {
  const key = owners.flatMap(({ fields }) => Object.keys(fields)).find((each) => each.startsWith('k:'));
  return key === undefined ? undefined : Object.keys(JSON.parse(key.slice(2)) as Fields);
}

function selects(key: string, item: unknown): boolean {
  if (key.startsWith('v:')) return JSON.parse(key.slice(2)) === item;
  if (!key.startsWith('k:') || !isFields(item)) return false;
  // A key that has a default, such as a port's protocol, may be missing from an item that was not yet applied.
  return Object.entries(JSON.parse(key.slice(2)) as Fields).every(([name, value]) => (item[name] ?? value) === value);
}

/** The part of a live object that our applies own. */
export function ownedPart(object: LiveObject, fieldManager = FIELD_MANAGER): Fields {
  const owners = ownersOf(object, fieldManager);
  const ours = owners.find((owner) => owner.ours);
  return ours
    ? (extract(
        object,
        ours.fields,
        owners.filter((owner) => owner !== ours),
      ) as Fields)
    : {};
}

function extract(value: unknown, ours: FieldSet, others: readonly Owner[]): unknown {
  const keys = Object.keys(ours);
  if (typeof value !== 'object' || value === null) return value;
  // A childless node is an atomic value, unless others own parts of it: then we applied an empty one.
  if (keys.length === 0 && !others.some(({ fields }) => Object.keys(fields).length > 0)) return value;
  if (Array.isArray(value)) {
    return value.flatMap((item: unknown) => {
      const fields = ours[keys.find((key) => selects(key, item)) ?? ''];
      return fields ? [extract(item, fields, ownersOfItem(others, item))] : [];
    });
  }
  const part: Fields = {};
  for (const key of keys) {
    const name = key.slice(2);
    if (key.startsWith('f:') && Object.hasOwn(value, name))
      setField(part, name, extract((value as Fields)[name], ours[key] ?? {}, ownersOfField(others, name)));
  }
  return part;
}
