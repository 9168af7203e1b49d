/** Pairs of valid forms of one object, made by random steps from a seed that a real server's dry run accepts. */

import { podTemplateOf } from '../../src/objects/pod-spec.js';
import { mutate } from '../differential/mutate.js';

/** Keeps objects from affecting the cluster or each other, and gives each pair its own name and node ports. */
function isolate(given, id) {
  const { status: _, metadata, ...object } = structuredClone(given);
  const name =
    object.kind === 'CustomResourceDefinition' ? `${object.spec?.names?.plural}.p${id}.example.com` : `p${id}`;
  if (object.kind === 'CustomResourceDefinition') Object.assign(object.spec ?? {}, { group: `p${id}.example.com` });
  for (const webhook of Array.isArray(object.webhooks) ? object.webhooks : [])
    Object.assign(webhook ?? {}, { objectSelector: { matchLabels: { matches: 'nothing' } } });
  for (const [index, port] of (object.kind === 'Service' && Array.isArray(object.spec?.ports)
    ? object.spec.ports
    : []
  ).entries())
    if (port?.nodePort) port.nodePort = 30_000 + (id % 20) * 4 + (index % 3);
  if (object.spec?.healthCheckNodePort) object.spec.healthCheckNodePort = 30_003 + (id % 20) * 4;
  // kubectl can store a reference with no name, and the server then refuses every apply.
  if (Array.isArray(object.secrets)) object.secrets = object.secrets.filter((each) => each?.name);
  // The server adds its own labels to such a selector, which is atomic, so that no apply of it can ever succeed.
  if (object.kind === 'Job' && !object.spec?.manualSelector) delete object.spec?.selector;
  delete object.globalDefault;
  delete podTemplateOf(object)?.spec?.nodeName;
  return { ...object, metadata: { name, labels: metadata?.labels, annotations: metadata?.annotations } };
}

/** `edit` makes a third form, close to `a`, for a hand edit. */
export async function makePair({ model, schema, seed, id, random, isValid }) {
  const start = isolate(seed, id);
  async function walk(from, steps) {
    let object = from;
    for (let [taken, tries] = [0, 0]; taken < steps && tries < 12 * steps; tries++) {
      const next = isolate(mutate(model, schema, object, random).object, id);
      const isNew = next.metadata.name === start.metadata.name && JSON.stringify(next) !== JSON.stringify(object);
      if (isNew && (await isValid(next))) [object, taken] = [next, taken + 1];
    }
    return object;
  }
  const first = await walk(start, random.pick([0, 1, 2]));
  const second = await walk(first, random.pick([1, 2, 4]));
  const [a, b] = random.next() < 0.5 ? [first, second] : [second, first];
  return { a, b, edit: () => walk(a, random.pick([1, 2])) };
}
