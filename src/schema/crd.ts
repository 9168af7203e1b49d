import { KubelatheError, type SourceLocation } from '../base/errors.js';
import { canonicalJson } from '../base/json.js';
import { formatLocation } from '../base/location.js';
import { fieldAt, type Fields, isFields } from '../objects/object.js';
import { documented } from './documentation.js';
import { JsonSchemaReader } from './json-schema.js';
import { readKeywords } from './keywords.js';
import { type Definition, META, type Model, reference } from './model.js';

export interface CrdSource {
  crd: Fields;
  location: SourceLocation;
}

/** Reads CustomResourceDefinitions, v1 or v1beta1, into one module `<group>/<version>` for each served version. */
export function readCrds(sources: readonly CrdSource[]): Model {
  const model: Model = {};
  const origins = new Map<Definition, SourceLocation>();
  const lists: (() => void)[] = [];
  for (const { crd, location } of sources) {
    for (const { apiVersion, kind, listKind, definition } of located(location, () => readCrd(crd))) {
      const module = (model[apiVersion] ??= {});
      const earlier = Object.hasOwn(module, kind) ? module[kind] : undefined;
      if (earlier && canonicalJson(earlier) !== canonicalJson(definition)) {
        throw new KubelatheError('duplicate-object', `${kind} in ${apiVersion} is defined twice, in different ways`, {
          location,
          details: [`first defined at ${formatLocation(origins.get(earlier) ?? location)}`],
          hint: 'Give only one release of each CRD.',
        });
      }
      origins.set((module[kind] = definition), location);
      lists.push(() => (module[listKind] ??= listOf(apiVersion, kind)));
    }
  }
  // Added last, so that a kind keeps its name even if another kind's list has the same name.
  for (const addList of lists) addList();
  return model;
}

function located<T>(location: SourceLocation, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof KubelatheError
      ? new KubelatheError(error.code, error.message, { location, cause: error })
      : error;
  }
}

function readCrd(crd: Fields): { apiVersion: string; kind: string; listKind: string; definition: Definition }[] {
  const spec = isFields(crd.spec) ? crd.spec : {};
  const name = (value: unknown, field: string): string => {
    if (typeof value === 'string' && /^[a-z\d](?:[a-z\d.-]*[a-z\d])?$/i.test(value)) return value;
    throw new KubelatheError('invalid-schema', `the CustomResourceDefinition has no valid spec.${field}`);
  };
  const group = name(spec.group, 'group');
  const kind = name(fieldAt(spec, 'names', 'kind'), 'names.kind');
  const listKind = name(fieldAt(spec, 'names', 'listKind') || `${kind}List`, 'names.listKind');
  const resource = {
    plural: name(fieldAt(spec, 'names', 'plural'), 'names.plural'),
    namespaced: spec.scope !== 'Cluster',
  };
  const keepsUnknown = spec.preserveUnknownFields ?? crd.apiVersion === 'apiextensions.k8s.io/v1beta1';
  const reader = new JsonSchemaReader(() => undefined, { prunes: keepsUnknown !== true });

  const versions: unknown[] =
    Array.isArray(spec.versions) && spec.versions.length > 0 ? spec.versions : [{ name: spec.version }];
  return versions
    .filter((version) => fieldAt(version, 'served') !== false)
    .map((version) => {
      const apiVersion = `${group}/${name(fieldAt(version, 'name'), 'versions[].name')}`;
      const source = fieldAt(version, 'schema', 'openAPIV3Schema') ?? fieldAt(spec, 'validation', 'openAPIV3Schema');
      const root = reader.read({ ...(isFields(source) ? source : { additionalProperties: true }), type: 'object' }, [
        kind,
      ]);
      const { apiVersion: _, kind: __, ...fields } = (root.type === 'object' && root.fields) || {};
      // Whatever the schema says, the API server treats `apiVersion`, `kind` and `metadata` as in any object.
      fields.metadata = { schema: reference(`${META}.ObjectMeta`) };
      const metadata = fieldAt(source, 'properties', 'metadata');
      const definition: Definition = {
        schema: { ...root, type: 'object', fields },
        ...documented(fieldAt(source, 'description')),
        apiVersion,
        resource,
        custom: {
          hasStatus: [version, spec].some((each) => fieldAt(each, 'subresources', 'status')),
          ...(isFields(metadata) && { metadata: readKeywords(metadata, [kind, 'metadata']) }),
        },
      };
      const warning = fieldAt(version, 'deprecationWarning');
      if (fieldAt(version, 'deprecated') === true) definition.deprecated = typeof warning === 'string' ? warning : true;
      return { apiVersion, kind, listKind, definition };
    });
}

function listOf(apiVersion: string, kind: string): Definition {
  const items = { schema: { type: 'array', items: reference(`${apiVersion}.${kind}`) }, required: true } as const;
  return {
    apiVersion,
    schema: { type: 'object', fields: { items, metadata: { schema: reference(`${META}.ListMeta`) } } },
  };
}
