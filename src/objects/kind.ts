import type { KubeObject } from './object.js';

/** Names a kind. With `plural` and `namespaced`, a client needs no discovery to find it. */
export interface KindReference<T extends KubeObject = KubeObject> {
  readonly apiVersion: T['apiVersion'];
  readonly kind: T['kind'];
  readonly plural?: string;
  readonly namespaced?: boolean;
  /** Whether a value is an object of this kind and API version. */
  is?(value: unknown): value is T;
}

/** An object without its `apiVersion` and `kind`. */
export type Body<T> = { [Name in keyof T as Exclude<Name, 'apiVersion' | 'kind'>]: T[Name] };

/** An object inside another, such as a StatefulSet's claim template: `apiVersion` and `kind` may be left out. */
export type Embedded<T extends KubeObject> = Body<T> & Partial<Pick<T, 'apiVersion' | 'kind'>>;

/** The function that builds objects of one kind. It shares its name with their type. */
export interface Kind<T extends KubeObject> extends KindReference<T> {
  /** Returns a new object: the given fields, with `apiVersion` and `kind` filled in. */
  (fields: Embedded<T>): T;
  is(value: unknown): value is T;
}

/** Set by the program loader, so that an object can be traced to the line that built it. */
export const TRACER = Symbol.for('kubelathe.tracer');
export type Tracer = (object: object, constructor: (...args: never[]) => unknown) => void;

/** Makes the constructor of a kind. Generated modules call this. */
export function defineKind<T extends KubeObject>(
  apiVersion: T['apiVersion'],
  kind: T['kind'],
  resource?: { plural: string; namespaced: boolean },
): Kind<T> {
  function construct(fields: Embedded<T>): T {
    const object = { apiVersion, kind, ...(fields as object) };
    object.apiVersion = apiVersion;
    object.kind = kind;
    (globalThis as { [TRACER]?: Tracer })[TRACER]?.(object, construct);
    return object as T;
  }
  function is(value: unknown): value is T {
    const object = value as Partial<KubeObject> | null | undefined;
    return object?.kind === kind && object.apiVersion === apiVersion;
  }
  return Object.assign(construct, { apiVersion, kind, ...resource, is });
}
