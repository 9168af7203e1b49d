import { defineScalarTag, dump, DUMP_SCHEMA, intYaml11Tag, NOT_RESOLVED } from 'js-yaml';
import { resolveScalar } from './scalars.js';

/** Adds kubectl's reading of numbers to the library's, so that every string that would read as one gets quotes. */
const SCHEMA = DUMP_SCHEMA.withTags(
  defineScalarTag('tag:kubelathe:number', {
    implicit: true,
    resolve: (text) => (typeof resolveScalar(text) === 'string' ? NOT_RESOLVED : text),
    identify: () => false,
  }),
  defineScalarTag(intYaml11Tag.tagName, {
    ...intYaml11Tag,
    identify: (value) => typeof value === 'bigint' || intYaml11Tag.identify(value),
    represent: String,
  }),
);

/** Writes JSON values as YAML documents that kubectl, and any YAML 1.1 or 1.2 reader, reads back unchanged. */
export function writeYaml(documents: readonly unknown[]): string {
  return documents.map((document) => dump(document, { schema: SCHEMA, noRefs: true, lineWidth: -1 })).join('---\n');
}
