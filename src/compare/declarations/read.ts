/** Reads a package's declarations into the model. It starts from the kinds, so that no layout of files matters. */

import { setField } from '../../objects/object.js';
import { Catalog, modulePath } from '../../schema/catalog.js';
import {
  type Definition,
  type Documented,
  type Field,
  META,
  type Model,
  type ObjectSchema,
  reference,
  referencesOf,
  type Schema,
} from '../../schema/model.js';
import { splitType } from '../changes.js';
import { DECLARATION_FILE, type Declaration, Declarations } from './resolve.js';
import type { Scope, TypeNode } from './syntax.js';

const ANY: Schema = { type: 'any' };
/** These only wrap a value. */
const WRAPPERS = new Set(['Input', 'Output', 'Promise', 'Embedded', 'Readonly']);
const MAY_HAVE_KINDS = /\bapiVersion["']?\??: *[\w.<]*["']|TypeMeta<["']/;

export function readDeclarations(files: ReadonlyMap<string, Buffer>): Model {
  const declarations = new Declarations(files);
  const reader = new Reader(declarations);
  const all = [...files.keys()].filter((file) => DECLARATION_FILE.test(file)).toSorted();
  // Pulumi declares each kind three times. What may be written is in its input types.
  const inputs = all.filter((file) => /(?:^|\/)types\/(?:.*\/)?input\.d\.ts$/.test(file));
  const kinds = new Map<string, Declaration>();
  for (const file of (inputs.length > 0 ? inputs : all).filter((each) =>
    MAY_HAVE_KINDS.test(files.get(each)?.toString() ?? ''),
  )) {
    for (const declaration of declarations.allIn(file).filter(({ name }) => !name.endsWith('Patch'))) {
      const { apiVersion, kind } = reader.typeMeta(declaration);
      if (!apiVersion || !kind) continue;
      if (!kinds.has(`${apiVersion}.${kind}`) || declaration.name === kind)
        kinds.set(`${apiVersion}.${kind}`, declaration);
    }
  }
  return reader.model(kinds);
}

class Reader {
  readonly #declarations: Declarations;
  readonly #records = new Map<Declaration, ObjectSchema | undefined>();
  /** Until every record is named, a reference holds a position in this list. */
  readonly #referred: Declaration[] = [];
  readonly #references = new Map<Declaration, Schema & { type: 'ref' }>();
  readonly #open = new Set<Declaration>();

  constructor(declarations: Declarations) {
    this.#declarations = declarations;
  }

  typeMeta(declaration: Declaration): { apiVersion: string | undefined; kind: string | undefined } {
    const [apiVersion, kind] = ['apiVersion', 'kind'].map((name) => {
      const schema = this.#recordOf(declaration)?.fields?.[name]?.schema;
      return schema?.type === 'string' && schema.enum?.length === 1 ? String(schema.enum[0]) : undefined;
    });
    return { apiVersion, kind };
  }

  model(kinds: ReadonlyMap<string, Declaration>): Model {
    const users = new Map<Declaration, Set<string>>();
    for (const [id, kind] of kinds) {
      const { apiVersion } = splitType(id);
      const reached = new Set([kind]);
      for (const each of reached) {
        if (users.get(each)?.has(apiVersion)) continue;
        users.set(each, (users.get(each) ?? new Set<string>()).add(apiVersion));
        for (const position of referencesOf(this.#recordOf(each) ?? ANY))
          reached.add(this.#referred[Number(position)] ?? kind);
      }
    }
    const model: Model = {};
    const homeOf = homeFinder();
    for (const [declaration, apiVersions] of users) {
      const { apiVersion, kind } = this.typeMeta(declaration);
      const isKind = apiVersion !== undefined && kind !== undefined;
      const { apiVersion: _, kind: __, ...others } = this.#recordOf(declaration)?.fields ?? {};
      const schema = { type: 'object' as const, ...this.#recordOf(declaration), ...(isKind && { fields: others }) };
      const [path, name] = isKind
        ? [apiVersion, kind]
        : [homeOf(declaration.name, [...apiVersions].toSorted()), declaration.name];
      setField((model[path] ??= {}), name, {
        schema,
        ...documentation(declaration.doc),
        ...(isKind && { apiVersion }),
      } satisfies Definition);
      const link = this.#references.get(declaration);
      if (link) link.ref = `${path}.${name}`;
    }
    return model;
  }

  #recordOf(declaration: Declaration): ObjectSchema | undefined {
    if (!this.#records.has(declaration)) {
      this.#records.set(declaration, undefined);
      const schema = this.#isRecord(declaration.node) ? this.#schema(declaration.node, declaration.scope) : undefined;
      this.#records.set(declaration, schema?.type === 'object' ? schema : undefined);
    }
    return this.#records.get(declaration);
  }

  #isRecord(node: TypeNode): boolean {
    if (node.type === 'intersection') return node.parts.some((part) => this.#isRecord(part));
    return (
      (node.type === 'record' && node.members.length > 0) ||
      (node.type === 'name' && node.path.at(-1) === 'TypeMeta' && node.args.length === 2)
    );
  }

  #schema(node: TypeNode, scope: Scope): Schema {
    switch (node.type) {
      case 'literal':
        return { type: typeof node.value as 'string', enum: [node.value] };
      case 'array':
        return { type: 'array', items: this.#schema(node.of, scope) };
      case 'record': {
        const field = ({ optional, doc, node: inner }: (typeof node.members)[number]): Field => ({
          schema: this.#schema(inner, scope),
          ...(!optional && { required: true }),
          ...documentation(doc),
        });
        const fields = Object.fromEntries(node.members.map((member) => [member.name, field(member)]));
        return {
          type: 'object',
          ...(node.members.length > 0 && { fields }),
          ...(node.values && { values: this.#schema(node.values, scope) }),
        };
      }
      case 'intersection': {
        const parts = node.parts
          .map((part) => this.#schema(part, scope))
          .map((part) =>
            part.type === 'ref' ? (this.#recordOf(this.#referred[Number(part.ref)] as Declaration) ?? ANY) : part,
          );
        const records = parts.filter((part) => part.type === 'object');
        return (
          parts.find(({ type }) => type === 'string') ??
          records.reduce((all, part) => ({ ...all, ...part, fields: { ...all.fields, ...part.fields } }), {
            type: 'object',
          })
        );
      }
      case 'union':
        return unite(
          node.parts
            .filter((part) => !(part.type === 'name' && /^(?:undefined|null)$/.test(part.path.join())))
            .map((part) => this.#schema(part, scope)),
        );
      case 'name':
        return this.#named(node, scope);
      default:
        return ANY;
    }
  }

  #named(node: Extract<TypeNode, { type: 'name' }>, scope: Scope): Schema {
    const name = node.path.at(-1) ?? '';
    const [first = ANY, second = ANY] = node.args.map((argument) => this.#schema(argument, scope));
    if (name === 'string' || name === 'number' || name === 'boolean') return { type: name };
    if (node.args.length > 0) {
      if (name === 'TypeMeta')
        return { type: 'object', fields: { apiVersion: { schema: first }, kind: { schema: second } } };
      if (name === 'Record') return { type: 'object', values: second };
      return WRAPPERS.has(name) ? first : name.endsWith('Array') ? { type: 'array', items: first } : ANY;
    }
    const declaration = this.#declarations.find(node, scope);
    if (!declaration || this.#open.has(declaration)) return ANY;
    if (this.#isRecord(declaration.node)) {
      if (!this.#references.has(declaration))
        this.#references.set(declaration, reference(String(this.#referred.push(declaration) - 1)));
      return this.#references.get(declaration) ?? ANY;
    }
    this.#open.add(declaration);
    const schema = this.#schema(declaration.node, declaration.scope);
    this.#open.delete(declaration);
    return schema;
  }
}

/** Literals of one type become its enum, or its known values if the type itself is an option too. */
function unite(parts: readonly Schema[]): Schema {
  const flat = parts.flatMap((part) => (part.type === 'union' ? part.options : part));
  const scalars = (['string', 'number', 'boolean'] as const).flatMap((type): Schema[] => {
    const own = flat.flatMap((part) => (part.type === type ? part : []));
    const values = [...new Set(own.flatMap((part) => part.enum ?? part.known ?? []))];
    return own.length === 0
      ? []
      : [
          {
            type,
            ...(values.length > 0 &&
              type !== 'boolean' && { [own.every((part) => part.enum) ? 'enum' : 'known']: values }),
          },
        ];
  });
  const options = [...scalars, ...flat.filter(({ type }) => !/^(?:string|number|boolean)$/.test(type))];
  return options.length > 1 ? { type: 'union', options } : (options[0] ?? ANY);
}

function documentation(comment: string): Documented {
  const description = comment
    .slice(3, -2)
    .replace(/^\s*\*/gm, '')
    .trim();
  return {
    ...(description && { description }),
    ...(/@deprecated|\bDeprecated[:.]|DEPRECATED/.test(description) && { deprecated: true }),
  };
}

/** A record that is not a kind belongs to the API version that uses it. If several do, the catalog says which defines it. */
function homeFinder(): (name: string, apiVersions: readonly string[]) => string {
  const catalog = new Catalog();
  const names = new Map<string, Set<string>>();
  const has = (path: string, name: string): boolean => {
    if (!names.has(path)) names.set(path, catalog.namesEverIn(path));
    return names.get(path)?.has(name) ?? false;
  };
  return (name, apiVersions) =>
    apiVersions.find((apiVersion) => has(modulePath(apiVersion), name)) ??
    (has(META, name)
      ? META
      : has(modulePath('v1'), name) && apiVersions.some((each) => catalog.index.modules.includes(modulePath(each)))
        ? 'v1'
        : (apiVersions[0] ?? ''));
}
