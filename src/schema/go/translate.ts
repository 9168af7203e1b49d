import { KubelatheError, type SourceLocation } from '../../base/errors.js';
import { setField } from '../../objects/object.js';
import { documented } from '../documentation.js';
import {
  type Definition,
  definitionOf,
  type Field,
  type Literal,
  META,
  type Model,
  type ObjectSchema,
  reference,
  type Schema,
} from '../model.js';
import { WIRE_FORMS } from '../wire-forms.js';
import { hasMarker } from './comments.js';
import { apiVersionOf, lifecycleOf, resourceOf } from './kinds.js';
import { builtInModule, BYTES, KNOWN_TYPES } from './known-types.js';
import { applyMarkers, declaredSchema, type MarkerContext, requiredByMarker } from './markers.js';
import type { GoPackage } from './package.js';
import type { FieldDeclaration, TypeDeclaration, TypeExpression } from './syntax.js';
import type { Workspace } from './workspace.js';

export interface TranslateOptions {
  /** Schemas to use in place of Go types, by `import/path.Name`. */
  overrides?: ReadonlyMap<string, Schema>;
  /** Kubernetes' own types, to refer to instead of reading their source. */
  shipped?: Model;
}

/** A Go type, and the package that declares it. */
interface Scope {
  source: GoPackage;
  declaration: TypeDeclaration;
}

/** A struct's fields, and whether it embeds `TypeMeta`. */
interface Struct {
  schema: Schema;
  typed: boolean;
}

const TYPE_META = `${META}.TypeMeta`;

/** Turns Go types into definitions, as `encoding/json` and the Kubernetes generators see them. */
export class Translator {
  readonly #workspace: Workspace;
  readonly #options: TranslateOptions;
  /** Every type that has been referred to, by id. */
  readonly #scopes = new Map<string, Scope>();
  readonly #definitions = new Map<string, Definition>();
  readonly #underWay = new Set<string>();
  readonly #modules = new Map<GoPackage, string>();

  constructor(workspace: Workspace, options: TranslateOptions) {
    this.#workspace = workspace;
    this.#options = options;
  }

  /** Makes a type known, and returns its id. */
  declare(source: GoPackage, declaration: TypeDeclaration): string {
    const id = `${this.#moduleOf(source)}.${declaration.name}`;
    this.#scopes.set(id, { source, declaration });
    return id;
  }

  /** Translates a declared type, and declares the types that it refers to. Returns `undefined` for a type that we ship. */
  define(id: string): Definition | undefined {
    const scope = this.#scopes.get(id);
    if (!scope || this.#definitions.has(id)) return this.#definitions.get(id);
    if (this.#underWay.has(id))
      throw unmappable(goName(scope), 'it is defined in terms of itself', scope.declaration.location);
    this.#underWay.add(id);
    try {
      this.#definitions.set(id, this.#definition(id, scope));
    } finally {
      this.#underWay.delete(id);
    }
    return this.#definitions.get(id);
  }

  #moduleOf(source: GoPackage): string {
    let module = this.#modules.get(source);
    if (module === undefined) {
      module = builtInModule(source.importPath) ?? apiVersionOf(source) ?? source.importPath;
      // Two packages may register kinds in one API version.
      if ([...this.#modules.values()].includes(module)) module = source.importPath;
      this.#modules.set(source, module);
    }
    return module;
  }

  #definition(id: string, scope: Scope): Definition {
    const { source, declaration } = scope;
    const { name, comments } = declaration;
    const given = this.#options.overrides?.get(goName(scope)) ?? WIRE_FORMS[id];
    if (given) return { schema: given, ...documented(comments.prose) };

    const { schema: shape, typed } = this.#shape(scope);
    const schema = applyMarkers(this.#withConstants(shape, scope), comments, this.#markerContext(source));
    const definition: Definition = { schema, ...documented(comments.prose) };
    if (!typed || schema.type !== 'object') return definition;

    const apiVersion = id.startsWith('apimachinery/') ? undefined : apiVersionOf(source);
    if (apiVersion === undefined) return { ...definition, schema: withTypeFields(schema) };
    const metadata = schema.fields?.metadata?.schema;
    const hasMetadata = metadata?.type === 'ref' && metadata.ref === `${META}.ObjectMeta`;
    const resource = resourceOf(declaration, { builtIn: builtInModule(source.importPath) !== undefined, hasMetadata });
    if (
      comments.markers.has('kubebuilder:deprecatedversion:warning') ||
      hasMarker(comments, 'kubebuilder:deprecatedversion')
    )
      definition.deprecated ??= true;
    return { ...definition, apiVersion, resource, lifecycle: lifecycleOf(source, name) };
  }

  #shape(scope: Scope): Struct {
    const { source, declaration } = scope;
    const { name, type, comments, location } = declaration;
    const declared = declaredSchema(comments);
    if (declared) return { schema: declared, typed: false };
    if (source.method(name, 'MarshalJSON') !== undefined)
      throw unmappable(goName(scope), 'it writes its own JSON', location);
    if (source.method(name, 'MarshalText') !== undefined) return { schema: { type: 'string' }, typed: false };
    if (type.form === 'struct') return this.#struct(type.fields, scope);
    const schema = this.#expression(type, scope, location);
    // `type Gateway v1.Gateway` is a new struct with the same fields. If `v1.Gateway` is a kind, the new struct is one too.
    const target = schema.type === 'ref' && !declaration.alias ? this.#lookUp(schema.ref) : undefined;
    if (target?.schema.type !== 'object' || !target.schema.fields) return { schema, typed: false };
    return { schema: target.schema, typed: target.apiVersion !== undefined };
  }

  /** The constants of a type are all its values if it is marked as an enum, and the known ones otherwise. */
  #withConstants(schema: Schema, { source, declaration: { name, comments } }: Scope): Schema {
    const closed = hasMarker(comments, 'enum', 'k8s:enum');
    if (schema.type !== 'string' && !(closed && schema.type === 'integer')) return schema;
    const constants = [...source.constants.values()].filter(({ type }) => type === name);
    const values = constants.map((constant) => this.#constant(source, constant.name));
    const known = [...new Set(values.filter((value) => value !== undefined))].toSorted((a, b) => (a < b ? -1 : 1));
    if (known.length === 0) return schema;
    // A value that could not be worked out must stay allowed.
    return closed && !values.includes(undefined) ? { ...schema, enum: known } : { ...schema, known };
  }

  #struct(declarations: readonly FieldDeclaration[], scope: Scope): Struct {
    const fields: Record<string, Field> = {};
    const schema: ObjectSchema = { type: 'object', fields };
    let typed = false;
    for (const declaration of declarations) {
      const [wireName = '', ...options] = declaration.tag?.split(',') ?? [];
      if (declaration.tag === '-' || /^[^A-Z]/.test(declaration.name ?? 'Embedded')) continue;
      if (wireName || (declaration.name && !options.includes('inline'))) {
        setField(fields, wireName || (declaration.name ?? ''), this.#field(declaration, options, scope));
        continue;
      }
      const embedded = this.#expression(declaration.type, scope, declaration.location);
      const id = embedded.type === 'ref' ? embedded.ref : undefined;
      typed ||= id === TYPE_META || (id !== undefined && this.#lookUp(id)?.apiVersion !== undefined);
      if (id === TYPE_META) continue;
      const inner = this.#underlying(embedded);
      // A struct that embeds a type with its own `MarshalJSON` inherits that type's JSON form.
      if (inner.type !== 'object' && declarations.length === 1) return { schema: embedded, typed: false };
      if (inner.type !== 'object' && inner.type !== 'any')
        throw unmappable(
          goName(scope),
          'it embeds a type that is not a struct beside other fields',
          declaration.location,
        );
      if (inner.type === 'any' || inner.values) schema.values = { type: 'any' };
      // A field of the struct itself hides one that it embeds, whichever comes first.
      for (const [name, field] of Object.entries((inner.type === 'object' && inner.fields) || {}))
        if (!Object.hasOwn(fields, name)) setField(fields, name, field);
    }
    return { schema, typed };
  }

  #field({ type, comments, location }: FieldDeclaration, options: readonly string[], scope: Scope): Field {
    const { source } = scope;
    const base =
      declaredSchema(comments) ??
      (options.includes('string') ? { type: 'string' } : this.#expression(type, scope, location));
    const field: Field = {
      schema: applyMarkers(base, comments, this.#markerContext(source)),
      ...documented(comments.prose),
    };
    const omitted = options.includes('omitempty') || options.includes('omitzero');
    if (requiredByMarker(comments) ?? (!omitted && source.marker('kubebuilder:validation:Optional') === undefined))
      field.required = true;
    if (hasMarker(comments, 'k8s:deprecated')) field.deprecated ??= true;
    if (type.form === 'name' && !options.includes('omitzero') && this.#isAlwaysWritten(base, omitted))
      field.filled = true;
    return field;
  }

  /** `omitempty` never leaves out a struct. A zero time, list or map is written as `null`, which is not a value. */
  #isAlwaysWritten(schema: Schema, omitEmpty: boolean): boolean {
    // A struct that contains itself can only be met here through a list, a map or a pointer.
    if (schema.type === 'ref' && this.#underWay.has(schema.ref)) return true;
    const shape = this.#underlying(schema);
    if (shape.type === 'object') return shape.values === undefined;
    const scalar =
      shape.type === 'integer' ||
      shape.type === 'number' ||
      shape.type === 'boolean' ||
      (shape.type === 'string' && shape.format === undefined);
    return scalar && !omitEmpty;
  }

  #expression(type: TypeExpression, scope: Scope, location: SourceLocation): Schema {
    switch (type.form) {
      case 'name':
        return this.#named(type, scope, location);
      case 'pointer':
        return this.#expression(type.element, scope, location);
      case 'map':
        return { type: 'object', values: this.#expression(type.element, scope, location) };
      case 'struct': {
        const { schema, typed } = this.#struct(type.fields, scope);
        return typed && schema.type === 'object' ? withTypeFields(schema) : schema;
      }
      case 'other':
        throw unmappable(goName(scope), `JSON has nothing like ${type.text}`, location);
      default: {
        const bytes =
          type.form === 'slice' && type.element.form === 'name' && ['byte', 'uint8'].includes(type.element.name);
        return bytes ? BYTES : { type: 'array', items: this.#expression(type.element, scope, location) };
      }
    }
  }

  #named(
    { qualifier, name }: { qualifier: string | undefined; name: string },
    { source, declaration: { imports } }: Scope,
    location: SourceLocation,
  ): Schema {
    const { overrides, shipped = {} } = this.#options;
    const paths = qualifier
      ? [this.#workspace.importPathOf(qualifier, imports) ?? qualifier]
      : [source.importPath, ...(imports.get('.') ?? [])];
    for (const path of paths) {
      const builtIn = `${builtInModule(path)}.${name}`;
      const given = overrides?.get(`${path}.${name}`) ?? KNOWN_TYPES.get(`${path}.${name}`);
      if (given && path !== source.importPath) return given;
      if (builtIn === TYPE_META || definitionOf(shipped, builtIn)) return reference(builtIn);
      const owner = this.#workspace.load(path);
      const declaration = owner?.types.get(name);
      if (owner && declaration) return reference(this.declare(owner, declaration));
    }
    const known = qualifier ? undefined : KNOWN_TYPES.get(name);
    if (known) return known;
    throw unmappable(
      `${paths[0]}.${name}`,
      'its source was not found',
      location,
      'Run `go mod download`, add its module with another --go, or describe it',
    );
  }

  #lookUp(id: string): Definition | undefined {
    return this.define(id) ?? definitionOf(this.#options.shipped ?? {}, id);
  }

  #underlying(schema: Schema): Schema {
    const target = schema.type === 'ref' && !this.#underWay.has(schema.ref) ? this.#lookUp(schema.ref) : undefined;
    return target ? this.#underlying(target.schema) : schema;
  }

  #constant(source: GoPackage, name: string): Literal | undefined {
    return source.constant(name, (qualifier, imports) =>
      this.#workspace.load(this.#workspace.importPathOf(qualifier, imports) ?? qualifier),
    );
  }

  #markerContext(source: GoPackage): MarkerContext {
    return { underlying: (schema) => this.#underlying(schema), constant: (name) => this.#constant(source, name) };
  }
}

/** For a type that embeds `TypeMeta` and belongs to no one API version. */
function withTypeFields(schema: ObjectSchema): ObjectSchema {
  const text: Field = { schema: { type: 'string' } };
  return { ...schema, fields: { apiVersion: text, kind: text, ...schema.fields } };
}

function goName({ source, declaration }: Scope): string {
  return `${source.importPath}.${declaration.name}`;
}

function unmappable(type: string, reason: string, location: SourceLocation, remedy = 'Describe it'): KubelatheError {
  return new KubelatheError('invalid-schema', `the Go type ${type} cannot be mapped: ${reason}`, {
    location,
    hint: `${remedy} with --overrides FILE, in which a line such as this gives its OpenAPI schema:\n  ${JSON.stringify(type)}: { type: string }`,
  });
}
