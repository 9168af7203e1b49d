/** Migrates a CRD from v1beta1 to v1, where each version has its own schema, which must be structural. */

import { fieldAt, type Fields, isFields } from '../../objects/object.js';
import { child, type Conversion, itemsAt, rename } from './editing.js';

const KEEPS_UNKNOWN = 'x-kubernetes-preserve-unknown-fields';
const JUNCTIONS = ['allOf', 'anyOf', 'oneOf'];

export const convertDefinition: Conversion = (object, { note }) => {
  const spec = child(object, 'spec');
  const { version, validation, subresources, additionalPrinterColumns, preserveUnknownFields = true } = spec;
  spec.scope ??= 'Namespaced';
  if (itemsAt(spec, 'versions').length === 0) spec.versions = [{ name: version, served: true, storage: true }];
  for (const each of itemsAt(spec, 'versions')) {
    for (const [name, shared] of Object.entries({ schema: validation, subresources, additionalPrinterColumns }))
      if (shared) each[name] ??= structuredClone(shared);
    for (const column of itemsAt(each, 'additionalPrinterColumns')) rename(column, 'JSONPath', 'jsonPath');
    const root = child(child(each, 'schema'), 'openAPIV3Schema');
    root.type = 'object';
    const { name, generateName } = (fieldAt(root, 'properties', 'metadata', 'properties') ?? {}) as Fields;
    makeStructural(root, preserveUnknownFields === true, note);
    if (fieldAt(root, 'properties', 'metadata'))
      child(root, 'properties').metadata = {
        type: 'object',
        ...(Boolean(name ?? generateName) && {
          properties: JSON.parse(JSON.stringify({ name, generateName })) as Fields,
        }),
      };
  }
  for (const old of ['version', 'validation', 'subresources', 'additionalPrinterColumns', 'preserveUnknownFields'])
    delete spec[old];
  delete object.status;

  const { conversion } = spec;
  if (isFields(conversion) && conversion.strategy === 'Webhook') {
    conversion.webhook = {
      clientConfig: conversion.webhookClientConfig,
      conversionReviewVersions: conversion.conversionReviewVersions ?? ['v1beta1'],
    };
    delete conversion.webhookClientConfig;
    delete conversion.conversionReviewVersions;
  }
  if (/(?:^|\.)(?:k8s|kubernetes)\.io$/.test(String(spec.group)))
    child(object.metadata, 'annotations')['api-approved.kubernetes.io'] ??= 'unapproved, from before v1';
};

/** With `keeps`, the old CRD preserved unknown fields at every depth. In v1, each object in the schema must say so itself. */
function makeStructural(schema: Fields, keeps: boolean, note: (message: string) => void): void {
  const options = JUNCTIONS.flatMap((junction) => itemsAt(schema, junction));
  const types = [...new Set(options.map(({ type }) => type))]
    .toSorted((a, b) => String(a).localeCompare(String(b)))
    .join();
  if (types === 'integer,string' || schema.format === 'int-or-string') {
    for (const old of [...JUNCTIONS, 'type', 'format']) delete schema[old];
    Object.assign(schema, { 'x-kubernetes-int-or-string': true, anyOf: [{ type: 'integer' }, { type: 'string' }] });
    return;
  }
  if (
    options.some((option) =>
      /"(?:type|description|default|nullable|additionalProperties)":["t{]/.test(JSON.stringify(option)),
    )
  ) {
    for (const junction of JUNCTIONS) delete schema[junction];
    note(
      'alternatives that have types are not allowed in a structural schema and were dropped, so the schema now accepts more',
    );
  }
  if (Array.isArray(schema.items)) schema.items = {};
  const implied = (schema.properties ?? schema.additionalProperties) ? 'object' : schema.items ? 'array' : undefined;
  if (implied) schema.type ??= implied;
  if (schema.type === 'array') schema.items ??= {};
  else delete schema.items;
  if (schema.properties && schema.additionalProperties !== undefined) delete schema.additionalProperties;
  const isRecord = schema.type === 'object' && schema.additionalProperties === undefined;
  if (schema.type === undefined ? !schema['x-kubernetes-int-or-string'] : keeps && isRecord)
    schema[KEEPS_UNKNOWN] = true;
  const inner = [
    ...Object.values(isFields(schema.properties) ? schema.properties : {}),
    schema.items,
    schema.additionalProperties,
  ];
  for (const each of inner.filter(isFields)) makeStructural(each, keeps, note);
}
