/** What server-side apply would make of an object, worked out here from its `managedFields`. No default is filled in. */

import { isDeepStrictEqual } from 'node:util';
import { fieldAt, type Fields, isFields, type Manifest } from '../../objects/object.js';
import type { LiveObject } from '../model/live.js';
import { type FieldManagerEntry, managersOfItem } from '../model/managed-fields.js';
import { childrenOf, type Field, isAtomic, isOurs, rootField } from './fields.js';

export function mergeLocally(live: LiveObject, wanted: Manifest): LiveObject {
  return merge(rootField(live, wanted)) as LiveObject;
}

function merge(field: Field): unknown {
  const { live, wanted, managers, path } = field;
  if (wanted === undefined) {
    if (!isOurs(field)) return live;
    if (managers.every(({ ours }) => ours)) return undefined;
  }
  const isSet =
    Array.isArray(live) && managers.some(({ fields }) => Object.keys(fields).some((key) => key.startsWith('v:')));
  if (isSet) return mergeSet(live, wanted, managers);
  const isSameType = wanted === undefined || (Array.isArray(live) ? Array.isArray(wanted) : isFields(wanted));
  if (!isSameType || (path.length > 0 && isAtomic(field))) return wanted === undefined ? live : wanted;

  const children = childrenOf(field);
  if (Array.isArray(live)) return mergeList(children, Array.isArray(wanted) ? wanted : []);
  const step = path.at(-1);
  const merged = children.map((child) => [child.path.at(-1), merge(child)] as [string, unknown]);
  const kept = {
    ...(live as Fields),
    ...(wanted as Fields),
    ...Object.fromEntries(merged),
    ...(isFields(step) && step),
  };
  return Object.fromEntries(Object.entries(kept).filter(([, value]) => value !== undefined));
}

/** The wanted items come in their order, and the items of others keep their places. */
function mergeList(children: readonly Field[], wanted: readonly unknown[]): unknown[] {
  const items = wanted.map((item) => {
    const child = children.find((each) => each.wanted === item);
    return child ? merge(child) : item;
  });
  for (const [index, child] of children.entries()) {
    const kept = child.wanted === undefined ? merge(child) : undefined;
    if (kept !== undefined) items.splice(index, 0, kept);
  }
  return items;
}

function mergeSet(live: readonly unknown[], wanted: unknown, managers: readonly FieldManagerEntry[]): unknown[] {
  const staying = live.filter((item) => {
    const holders = managersOfItem(managers, item);
    return holders.length === 0 || holders.some(({ ours }) => !ours);
  });
  return [...new Set([...(Array.isArray(wanted) ? (wanted as unknown[]) : []), ...staying])];
}

/** The JSON merge patch that turns one value into another. */
export function mergePatch(before: Fields, after: Fields): Fields {
  const names = new Set([...Object.keys(before), ...Object.keys(after)]);
  return Object.fromEntries(
    [...names].flatMap((name) => {
      const [old, current] = [fieldAt(before, name), fieldAt(after, name)];
      if (isDeepStrictEqual(old, current)) return [];
      return [[name, isFields(old) && isFields(current) ? mergePatch(old, current) : (current ?? null)]];
    }),
  );
}
