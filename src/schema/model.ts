/** The one description of an API that every reader produces and every consumer reads. It is plain JSON. */

export type Literal = string | number | boolean;

interface Common {
  /** Whether `null` is a value here, and not a way to leave the field out. */
  nullable?: true;
  default?: unknown;
  /** Validation keywords that no type expresses (`pattern`, `maximum`, `oneOf`, CEL rules), under their OpenAPI names. */
  constraints?: Record<string, unknown>;
}

export interface ScalarSchema extends Common {
  type: 'string' | 'integer' | 'number' | 'boolean';
  format?: string;
  /** The only values allowed. */
  enum?: Literal[];
  /** Values that have a meaning, where others are allowed as well. */
  known?: Literal[];
}

export interface ArraySchema extends Common {
  type: 'array';
  items: Schema;
  listType?: string;
  /** The fields that identify an item of a list of type `map`. */
  listKeys?: string[];
}

/** A record if it has `fields`, a map if it has `values`, and an open record if it has both. */
export interface ObjectSchema extends Common {
  type: 'object';
  fields?: Record<string, Field>;
  /** The schema of every field that `fields` does not name. */
  values?: Schema;
  /** Set if the value is itself a Kubernetes object, with its own `apiVersion`, `kind` and `metadata`. */
  embedded?: true;
}

export interface UnionSchema extends Common {
  type: 'union';
  options: Schema[];
}

export interface ReferenceSchema extends Common {
  type: 'ref';
  /** A definition's id: its module's path, a dot and its name. */
  ref: string;
}

/** Any JSON value, where the API allows that. Never used as a fallback for a type that could not be read. */
export interface AnySchema extends Common {
  type: 'any';
}

export type Schema = ScalarSchema | ArraySchema | ObjectSchema | UnionSchema | ReferenceSchema | AnySchema;

export interface Documented {
  description?: string;
  /** Why, or what to use instead; `true` if the source does not say. */
  deprecated?: string | true;
}

export interface Field extends Documented {
  schema: Schema;
  required?: true;
  /** Set if the server always writes the field, even where the user did not. */
  filled?: true;
}

/** How a cluster serves a kind. */
export interface ResourceFacts {
  plural: string;
  namespaced: boolean;
  /** Set if the source still has the kind, but no server of its release can serve it. */
  served?: false;
}

/** The releases that deprecate and remove a kind, which may lie ahead, and what takes its place. */
export interface Lifecycle {
  deprecated?: string;
  removed?: string;
  replacement?: { apiVersion: string; kind: string };
}

export interface Definition extends Documented {
  schema: Schema;
  /** Set for a kind. Its `apiVersion` and `kind` fields follow from this and its name, so its schema leaves them out. */
  apiVersion?: string;
  /** Set for a kind that has an endpoint of its own. */
  resource?: ResourceFacts;
  lifecycle?: Lifecycle;
  /** For a custom resource: whether its status is a subresource, and the keywords that restrict its metadata. */
  custom?: { hasStatus: boolean; metadata?: Record<string, unknown> };
}

/** Definitions by name. */
export type Module = Record<string, Definition>;

/** Modules by path: `api/apps/v1`, `apimachinery/apis/meta/v1`, `cert-manager.io/v1`. */
export type Model = Record<string, Module>;

export const META = 'apimachinery/apis/meta/v1';

/** Whether a module holds Kubernetes' own types. The first part of any other's path has a dot, or is a Go module's. */
export function isBuiltIn(module: string): boolean {
  return /^(?:api|apimachinery)\//.test(module);
}

export function splitId(id: string): { module: string; name: string } {
  const dot = id.lastIndexOf('.');
  return { module: id.slice(0, dot), name: id.slice(dot + 1) };
}

export function definitionOf(model: Model, id: string): Definition | undefined {
  const { module, name } = splitId(id);
  return model[module]?.[name];
}

export function fieldsOf(definition: Definition | undefined): Record<string, Field> {
  return (definition?.schema.type === 'object' && definition.schema.fields) || {};
}

export function reference(id: string): ReferenceSchema {
  return { type: 'ref', ref: id };
}

/** The ids of the definitions that a schema refers to directly. */
export function referencesOf(schema: Schema): string[] {
  const found: string[] = [];
  const visit = (part: Schema): void => {
    if (part.type === 'ref') found.push(part.ref);
    else if (part.type === 'array') visit(part.items);
    else if (part.type === 'union') part.options.forEach(visit);
    else if (part.type === 'object') {
      for (const field of Object.values(part.fields ?? {})) visit(field.schema);
      if (part.values) visit(part.values);
    }
  };
  visit(schema);
  return found;
}

/** The entries of a record in code-point order, which no locale changes. */
export function sortedEntries<T>(record: Record<string, T>): [string, T][] {
  return Object.entries(record).toSorted(([a], [b]) => (a < b ? -1 : 1));
}
