import { KubelatheError } from '../base/errors.js';
import { joinApiVersion } from '../objects/identity.js';
import { fieldAt, type Fields, isFields } from '../objects/object.js';
import { documented } from './documentation.js';
import { JsonSchemaReader } from './json-schema.js';
import { type Definition, fieldsOf, isBuiltIn, type Model, type ResourceFacts, splitId } from './model.js';
import { WIRE_FORMS } from './wire-forms.js';

const GVK = 'x-kubernetes-group-version-kind';
const ENDPOINT = /^\/(?:api|apis\/[^/]+)\/[^/]+\/(namespaces\/\{namespace\}\/)?([^/{]+)(?:\/\{name\})?$/;
const BUILT_IN = [
  [/^io\.k8s\.(?:api|(?:apiextensions-apiserver|kube-aggregator)\.pkg\.apis)\.(.+)$/, 'api'],
  [/^io\.k8s\.apimachinery\.pkg\.(.+)$/, 'apimachinery'],
] as const;

interface GroupVersionKind {
  group: string;
  version: string;
  kind: string;
}

/** Reads an OpenAPI 2 document, or the OpenAPI 3 documents of any number of API versions, into one model. */
export function readOpenApi(documents: readonly unknown[]): Model {
  const sources = new Map<string, unknown>();
  for (const document of documents) {
    const schemas = fieldAt(document, 'definitions') ?? fieldAt(document, 'components', 'schemas');
    if (!fieldAt(document, 'swagger') && !fieldAt(document, 'openapi')) {
      throw new KubelatheError(
        'invalid-schema',
        'this is not an OpenAPI document: it has no "openapi" or "swagger" field',
      );
    }
    for (const entry of Object.entries(isFields(schemas) ? schemas : {})) sources.set(...entry);
  }
  if (sources.size === 0) throw new KubelatheError('invalid-schema', 'the OpenAPI document defines no schema');
  const ids = assignIds(sources);
  const resources = readResources(documents);
  const resolve = (ref: string): string | undefined => ids.get(ref.slice(ref.lastIndexOf('/') + 1));
  // OpenAPI 2 cannot say that an object keeps unknown fields, so an object with no properties may hold anything.
  const pruning = new JsonSchemaReader(resolve, { prunes: true });
  const lenient = new JsonSchemaReader(resolve, { prunes: false });

  const model: Model = {};
  for (const [sourceName, id] of ids) {
    const source = sources.get(sourceName);
    const { module, name } = splitId(id);
    const builtIn = isBuiltIn(module);
    const schema = WIRE_FORMS[id] ?? (builtIn ? pruning : lenient).read(source, [sourceName]);
    const definition: Definition = { schema, ...documented(fieldAt(source, 'description')) };
    if (builtIn) dropZeroDefaults(definition);
    const [gvk] = kindsOf(source);
    // The types of apimachinery are served under every API version, so they have none of their own.
    if (gvk && !module.startsWith('apimachinery/') && schema.type === 'object') {
      definition.apiVersion = joinApiVersion(gvk.group, gvk.version);
      const resource = resources.get(`${definition.apiVersion}/${name}`);
      if (resource) definition.resource = resource;
      delete schema.fields?.apiVersion;
      delete schema.fields?.kind;
    }
    (model[module] ??= {})[name] = definition;
  }
  return model;
}

/** A server publishes Go's zero values as the defaults of built-in fields, which would make required ones optional. */
function dropZeroDefaults(definition: Definition): void {
  for (const { schema } of Object.values(fieldsOf(definition))) {
    if (['""', '0', 'false', '{}'].includes(JSON.stringify(schema.default))) delete schema.default;
  }
}

function kindsOf(source: unknown): GroupVersionKind[] {
  return [fieldAt(source, GVK) ?? []]
    .flat()
    .filter(
      (gvk): gvk is GroupVersionKind & Fields =>
        isFields(gvk) && [gvk.group ?? '', gvk.version, gvk.kind].every((part) => typeof part === 'string'),
    );
}

/** A built-in type goes in its module of this package. Any other type goes in the `<group>/<version>` of the kinds beside it. */
function assignIds(sources: Map<string, unknown>): Map<string, string> {
  const packages = new Map<string, string>();
  for (const [name, source] of sources) {
    const [gvk] = kindsOf(source);
    if (gvk) packages.set(splitName(name).prefix, `${gvk.group || 'core'}/${gvk.version}`);
  }
  const ids = new Map<string, string>();
  for (const sourceName of sources.keys()) {
    const { prefix, name } = splitName(sourceName);
    let module = packages.get(prefix) ?? (prefix.replaceAll('.', '/') || 'types');
    for (const [pattern, root] of BUILT_IN) {
      const rest = pattern.exec(prefix)?.[1];
      if (rest) module = `${root}/${rest.replaceAll('.', '/')}`;
    }
    ids.set(sourceName, `${module}.${name}`);
  }
  return ids;
}

function splitName(name: string): { prefix: string; name: string } {
  const dot = name.lastIndexOf('.');
  return { prefix: name.slice(0, Math.max(dot, 0)), name: name.slice(dot + 1) };
}

/** Plurals and scopes, by `apiVersion/kind`, from the paths that serve each kind. */
function readResources(documents: readonly unknown[]): Map<string, ResourceFacts> {
  const resources = new Map<string, ResourceFacts>();
  for (const paths of documents.map((document) => fieldAt(document, 'paths')).filter(isFields)) {
    for (const [path, item] of Object.entries(paths)) {
      const [, inNamespace, plural] = ENDPOINT.exec(path) ?? [];
      if (!plural || !isFields(item)) continue;
      for (const { group, version, kind } of Object.values(item).flatMap(kindsOf)) {
        const key = `${joinApiVersion(group, version)}/${kind}`;
        // A namespaced kind can be listed across namespaces too.
        resources.set(key, { plural, namespaced: Boolean(inNamespace) || Boolean(resources.get(key)?.namespaced) });
      }
    }
  }
  return resources;
}
