import type { FilledFields } from '../generated/filled.js';
import type { KubeObject, UntypedObject } from '../objects/object.js';

/**
 * An object as a cluster returns it. What the server always fills in is not optional: the name, UID and version of any
 * object, and for a built-in kind its namespace, `spec`, `status` and defaulted fields too.
 */
export type Live<T extends KubeObject = UntypedObject> = Filled<T, TableOf<`${T['apiVersion']}.${T['kind']}`>> &
  T & { metadata: { name: string; uid: string; resourceVersion: string; creationTimestamp: string } };

type TableOf<Id> = Id extends keyof FilledFields ? FilledFields[Id] : unknown;

type Filled<T, Table> = {
  [Name in keyof Table]: Name extends keyof T ? Within<NonNullable<T[Name]>, NonNullable<Table[Name]>> : unknown;
};

/** The filled form comes first in each intersection, since an array's methods take their types from the first. */
type Within<Value, Table> = keyof Table extends never
  ? Value
  : Value extends readonly (infer Item)[]
    ? (Filled<Item, Table> & Item)[]
    : Filled<Value, Table> & Value;
