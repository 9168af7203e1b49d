import { fieldAt, type Fields, isFields, type Manifest } from '../../objects/object.js';

/** Changes an object in place, while it still has its old `apiVersion`. `note` says what a person must look at. */
export type Conversion = (object: Manifest, context: { to: string; note: (message: string) => void }) => void;

/** The mapping at a key of another mapping, created if it is missing. */
export function child(parent: Fields, name: string): Fields {
  const found = parent[name];
  return isFields(found) ? found : (parent[name] = {});
}

export function itemsAt(parent: unknown, name: string): Fields[] {
  const items = fieldAt(parent, name);
  return Array.isArray(items) ? items.filter(isFields) : [];
}

export function rename(parent: Fields, from: string, to: string): void {
  if (parent[from] !== undefined) parent[to] = parent[from];
  delete parent[from];
}
