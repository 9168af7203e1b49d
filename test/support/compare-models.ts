import { canonicalJson } from '../../src/base/json.js';
import { definitionOf, fieldsOf } from '../../src/schema/model.js';

/** A schema's type as text, through any named scalar, list or map. OpenAPI has names for structs alone. */
function shape(model, schema) {
  if (schema.type === 'ref') {
    const target = definitionOf(model, schema.ref)?.schema;
    const struct = !target || (target.type === 'object' && !target.values);
    return struct || /JSON(?:SchemaPropsOr\w+)?$/.test(schema.ref) ? schema.ref : shape(model, target);
  }
  if (schema.type === 'array') return `${shape(model, schema.items)}[]`;
  if (schema.type === 'union') return schema.options.map((option) => shape(model, option)).join('|');
  if (schema.type === 'object') return `map<${schema.values ? shape(model, schema.values) : 'nothing'}>`;
  return [schema.type, schema.format].filter(Boolean).join(':');
}

function leaf(model, schema) {
  const next = schema.type === 'ref' ? definitionOf(model, schema.ref)?.schema : (schema.items ?? schema.values);
  return next ? leaf(model, next) : schema;
}

function fieldFacts(model, field) {
  const { schema, required = false } = field;
  return {
    type: shape(model, schema),
    required,
    enum: leaf(model, schema).enum?.toSorted(),
    listKeys: schema.listKeys?.toSorted(),
    listType: schema.listType,
  };
}

/** Every way in which the catalog differs from what a server publishes, as `{ id, aspect, ours, theirs }`. */
export function compareModels(catalog, server) {
  const differences = [];
  let compared = 0;
  const compare = (id, aspect, ours, theirs) => {
    compared++;
    if (canonicalJson(ours) !== canonicalJson(theirs)) differences.push({ id, aspect, ours, theirs });
  };
  const ids = (model) =>
    Object.entries(model).flatMap(([path, module]) => Object.keys(module).map((name) => `${path}.${name}`));
  for (const id of new Set([...ids(catalog), ...ids(server)])) {
    const [ours, theirs] = [definitionOf(catalog, id), definitionOf(server, id)];
    const { served = true, ...resource } = ours?.resource ?? { served: false };
    compare(id, 'resource', served ? resource : undefined, theirs?.resource);
    // The catalog also has types that no endpoint uses.
    if (theirs) compare(id, 'exists', ours !== undefined, true);
    if (!ours || !theirs) continue;
    compare(id, 'apiVersion', ours.apiVersion, theirs.apiVersion);
    for (const name of new Set([...Object.keys(fieldsOf(ours)), ...Object.keys(fieldsOf(theirs))])) {
      const [own, published] = [fieldsOf(ours)[name], fieldsOf(theirs)[name]];
      compare(`${id}.${name}`, 'exists', own !== undefined, published !== undefined);
      if (!own || !published) continue;
      const [a, b] = [fieldFacts(catalog, own), fieldFacts(server, published)];
      for (const aspect of Object.keys(a)) compare(`${id}.${name}`, aspect, a[aspect], b[aspect]);
    }
  }
  return { differences, compared };
}
