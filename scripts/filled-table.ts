import { HEADER } from '../src/codegen/emit.js';
import { literal, propertyName } from '../src/codegen/syntax.js';
import type { Catalog } from '../src/schema/catalog.js';
import {
  type Definition,
  definitionOf,
  fieldsOf,
  type Model,
  type Schema,
  sortedEntries,
} from '../src/schema/model.js';

/**
 * Writes the table behind the type `Live`: for each kind, the fields that a server always fills in. A required member
 * is such a field, and an optional one only leads to some. A client may meet any release, so a field counts only if
 * every release that has its type fills it in.
 */
export function emitFilledTable(catalog: Catalog, model: Model): string {
  const releases = catalog.releases.map((release) => catalog.model(release));
  const blocks = new Map<string, string | undefined>();

  function tableOf(schema: Schema): string | undefined {
    if (schema.type === 'array') return tableOf(schema.items);
    if (schema.type !== 'ref') return undefined;
    const definition = definitionOf(model, schema.ref);
    const name = schema.ref.replace(/\W/g, '_');
    if (definition && !blocks.has(name)) {
      // Only JSONSchemaProps contains itself, and nothing in it is filled in.
      blocks.set(name, undefined);
      const members = membersOf(schema.ref, definition);
      if (members.length > 0) blocks.set(name, `type ${name} = { ${members.join('; ')} };\n`);
    }
    return blocks.get(name) && name;
  }

  function membersOf(id: string, definition: Definition): string[] {
    const forms = releases.flatMap((release) => definitionOf(release, id) ?? []);
    return sortedEntries(fieldsOf(definition)).flatMap(([name, field]) => {
      const always = forms.every((form) => fieldsOf(form)[name]?.filled);
      const inner = tableOf(field.schema);
      return inner || (always && !field.required) ? `${propertyName(name)}${always ? '' : '?'}: ${inner ?? '{}'}` : [];
    });
  }

  const kinds = sortedEntries(model).flatMap(([path, module]) =>
    sortedEntries(module).flatMap(([name, { apiVersion, resource }]) => {
      if (!resource) return [];
      const parts = [
        tableOf({ type: 'ref', ref: `${path}.${name}` }),
        resource.namespaced && '{ metadata: { namespace: {} } }',
      ].filter(Boolean);
      return parts.length > 0 ? `  ${literal(`${apiVersion}.${name}`)}: ${parts.join(' & ')};\n` : [];
    }),
  );
  return `${HEADER}\nexport interface FilledFields {\n${kinds.join('')}}\n\n${[...blocks.values()].join('')}`;
}
