/**
 * A `null`, as a template leaves for a blank value, means that the field is not set. Server-side apply would instead own
 * the field, and store a zero value or refuse it. A `null` is sent only where the schema is nullable.
 */

import { isDeepStrictEqual } from 'node:util';
import { isCrd } from '../../objects/crd.js';
import { identityOf } from '../../objects/identity.js';
import { fieldAt, isFields, type Manifest } from '../../objects/object.js';
import { isCustom } from '../model/live.js';

/** Any JSON may stand here, in a CRD's schema, a ControllerRevision or a device's configuration. */
const FREE_FORM = new Set(['default', 'example', 'enum', 'parameters']);

/** The server stores no empty map, and where these are immutable it takes `{}` for a change. */
const PLAIN_MAPS = ['data', 'binaryData', 'parameters'];

export function hasNulls(value: unknown): boolean {
  return value === null || (typeof value === 'object' && Object.values(value).some(hasNulls));
}

/** `schema` is a custom resource's OpenAPI schema. Without it, only the nulls in its metadata are known to mean nothing. */
export function withoutNulls(manifest: Manifest, schema: unknown): Manifest {
  const empty = isCustom(identityOf(manifest))
    ? []
    : PLAIN_MAPS.filter((name) => isDeepStrictEqual(manifest[name], {}));
  if (empty.length === 0 && !hasNulls(manifest)) return manifest;
  const { metadata, ...body } = { ...manifest, ...Object.fromEntries(empty.map((name) => [name, null])) };
  const keepsFreeForm = isCrd(manifest) || manifest.apiVersion.startsWith('resource.k8s.io/');
  const stripped = isCustom(identityOf(manifest)) ? stripBySchema(body, schema) : strip(body, keepsFreeForm);
  return { ...(stripped as Manifest), metadata: strip(metadata, false) as Manifest['metadata'] };
}

function strip(value: unknown, keepsFreeForm: boolean, parent = ''): unknown {
  if (Array.isArray(value)) return value.map((item) => strip(item, keepsFreeForm));
  if (!isFields(value)) return value;
  const isFree = (name: string): boolean => keepsFreeForm && parent !== 'properties' && FREE_FORM.has(name);
  return Object.fromEntries(
    Object.entries(value)
      .filter(([, field]) => field !== null)
      .map(([name, field]) => [name, isFree(name) ? field : strip(field, keepsFreeForm, name)]),
  );
}

function stripBySchema(value: unknown, schema: unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => stripBySchema(item, fieldAt(schema, 'items')));
  if (!isFields(value) || !isFields(schema)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([name, field]) => {
      const own = fieldAt(schema, 'properties', name) ?? schema.additionalProperties;
      return field === null && isFields(own) && own.nullable !== true ? [] : [[name, stripBySchema(field, own)]];
    }),
  );
}
