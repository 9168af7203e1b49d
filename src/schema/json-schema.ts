import { toJson } from '../base/json.js';
import { LIMITS } from '../base/limits.js';
import { type Fields, isFields, setField } from '../objects/object.js';
import { documented } from './documentation.js';
import { invalidSchema, readKeywords } from './keywords.js';
import {
  type ArraySchema,
  type Field,
  type Literal,
  META,
  type ObjectSchema,
  reference,
  type ScalarSchema,
  type Schema,
} from './model.js';
import { INT_OR_STRING } from './wire-forms.js';

const CONSTRAINTS = new Set(
  `minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern minItems maxItems
   uniqueItems minProperties maxProperties oneOf anyOf allOf not x-kubernetes-validations`.split(/\s+/),
);

/** Reads the dialect of JSON Schema that OpenAPI documents and CRDs use. */
export class JsonSchemaReader {
  readonly #resolve: (ref: string) => string | undefined;

  readonly #prunes: boolean;

  /** `resolve` turns a `$ref` into the id of a definition. If the API `prunes`, an object with no properties accepts no field. */
  constructor(resolve: (ref: string) => string | undefined, { prunes }: { prunes: boolean }) {
    this.#resolve = resolve;
    this.#prunes = prunes;
  }

  /** `path` names the schema in errors. */
  read(source: unknown, path: readonly string[]): Schema {
    if (source === true) return { type: 'any' };
    if (!isFields(source)) return invalidSchema(path, 'is not a schema');
    if (path.length > LIMITS.depth) return invalidSchema(path.slice(0, 3), `is nested more than ${LIMITS.depth} deep`);
    const wrapped = wrappedReference(source);
    const schema = { ...this.#shape(wrapped ?? source, path) };
    if (source.nullable === true) schema.nullable = true;
    if (source.default !== undefined) schema.default = source.default;
    const consumed = wrapped ? ['allOf'] : schema.type === 'union' ? ['oneOf', 'anyOf'] : [];
    for (const keyword of Object.keys(source)) {
      const inexpressible = keyword === 'enum' && !('enum' in schema);
      if (source[keyword] !== null && (inexpressible || (CONSTRAINTS.has(keyword) && !consumed.includes(keyword))))
        (schema.constraints ??= {})[keyword] = source[keyword];
    }
    if (schema.constraints) schema.constraints = readKeywords(schema.constraints, path);
    return schema;
  }

  #shape(source: Fields, path: readonly string[]): Schema {
    const { $ref, type } = source;
    if (typeof $ref === 'string')
      return reference(this.#resolve($ref) ?? invalidSchema(path, `refers to ${$ref}, which is not defined`));
    if (source['x-kubernetes-int-or-string'] === true || source.format === 'int-or-string') {
      const values = literals(source.enum);
      return values ? { type: 'union', options: [scalar('integer', source), scalar('string', source)] } : INT_OR_STRING;
    }
    if (type === 'string' || type === 'integer' || type === 'number' || type === 'boolean') return scalar(type, source);
    if (type === 'array') return this.#array(source, path);
    if (type === 'object' || (!type && source.properties)) return this.#object(source, path);
    if (type) return invalidSchema(path, `has the type ${toJson(type)}, which OpenAPI does not have`);
    const options = source.oneOf ?? source.anyOf;
    if (
      Array.isArray(options) &&
      options.length > 0 &&
      options.every((option) => isFields(option) && (option.type ?? option.$ref))
    ) {
      return { type: 'union', options: options.map((option) => this.read(option, path)) };
    }
    return { type: 'any' };
  }

  #array(source: Fields, path: readonly string[]): ArraySchema {
    const schema: ArraySchema = { type: 'array', items: this.read(source.items ?? true, [...path, 'items']) };
    const { 'x-kubernetes-list-type': listType, 'x-kubernetes-list-map-keys': listKeys } = source;
    if (typeof listType === 'string') schema.listType = listType;
    if (Array.isArray(listKeys)) schema.listKeys = listKeys.filter((key) => typeof key === 'string');
    return schema;
  }

  #object(source: Fields, path: readonly string[]): ObjectSchema {
    const schema: ObjectSchema = { type: 'object' };
    const { properties, additionalProperties, required } = source;
    if (isFields(properties)) {
      schema.fields = {};
      for (const [name, property] of Object.entries(properties)) {
        const field: Field = {
          schema: this.read(property, [...path, name]),
          ...documented(isFields(property) && property.description),
        };
        if (Array.isArray(required) && required.includes(name)) field.required = true;
        setField(schema.fields, name, field);
      }
    }
    if (additionalProperties) schema.values = this.read(additionalProperties, [...path, 'additionalProperties']);
    else if (source['x-kubernetes-preserve-unknown-fields'] === true || (!this.#prunes && !properties))
      schema.values = { type: 'any' };
    if (source['x-kubernetes-embedded-resource'] === true) {
      const text: Field = { schema: { type: 'string' }, required: true };
      schema.embedded = true;
      schema.fields = {
        apiVersion: text,
        kind: text,
        ...schema.fields,
        metadata: { schema: reference(`${META}.ObjectMeta`) },
      };
    }
    return schema;
  }
}

/** OpenAPI 3 allows nothing beside a `$ref`, so Kubernetes wraps one in an `allOf` to give it a description. */
function wrappedReference({ allOf }: Fields): Fields | undefined {
  const [only] = Array.isArray(allOf) && allOf.length === 1 ? (allOf as unknown[]) : [];
  return isFields(only) && only.$ref ? only : undefined;
}

function scalar(type: ScalarSchema['type'], source: Fields): ScalarSchema {
  const schema: ScalarSchema = { type };
  if (typeof source.format === 'string' && source.format) schema.format = source.format;
  const values = literals(source.enum)?.filter((value) => typeof value === (type === 'integer' ? 'number' : type));
  if (values) schema.enum = [...new Set(values)];
  return schema;
}

function literals(values: unknown): Literal[] | undefined {
  return Array.isArray(values) && values.length > 0 ? (values as Literal[]) : undefined;
}
