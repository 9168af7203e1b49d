import { setField } from '../objects/object.js';
import {
  type Field,
  isBuiltIn,
  type Model,
  type Module,
  reference,
  type Schema,
  sortedEntries,
} from '../schema/model.js';
import { typeName } from './syntax.js';

/**
 * Gives each nested record a name from its path, such as `GatewaySpecListeners`, so that it can be imported and reads
 * well in errors. A name is never numbered: where two paths spell the same one, the later record stays unnamed.
 */
export function hoistRecords(model: Model): Model {
  return Object.fromEntries(
    Object.entries(model).map(([path, module]) => [path, isBuiltIn(path) ? module : hoistModule(path, module)]),
  );
}

function hoistModule(path: string, module: Module): Module {
  const result: Module = {};
  const taken = new Set(Object.keys(module).map(typeName));
  const pending = sortedEntries(module);

  function lift(schema: Schema, name: string): Schema {
    if (schema.type !== 'object' || !schema.fields || taken.has(name)) return descend(schema, name);
    taken.add(name);
    const { nullable, default: fallback, ...record } = schema;
    pending.push([name, { schema: record }]);
    return { ...reference(`${path}.${name}`), nullable, default: fallback };
  }

  function descend(schema: Schema, name: string): Schema {
    if (schema.type === 'array') return { ...schema, items: lift(schema.items, name) };
    if (schema.type !== 'object') return schema;
    const fields: Record<string, Field> = {};
    for (const [fieldName, field] of sortedEntries(schema.fields ?? {})) {
      setField(fields, fieldName, { ...field, schema: lift(field.schema, typeName(`${name} ${fieldName}`)) });
    }
    return { ...schema, fields: schema.fields && fields, values: schema.values && lift(schema.values, name) };
  }

  for (const [name, definition] of pending)
    result[name] = { ...definition, schema: descend(definition.schema, typeName(name)) };
  return result;
}
