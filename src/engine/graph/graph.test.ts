import fc from 'fast-check';
import { expect, test } from 'vitest';
import { configMap, definition, deployment, namespace, service, widget } from '../../../test/support/objects.js';
import { identityOf, keyOf } from '../../objects/identity.js';
import { breakCycles, walk } from './graph.js';
import { creationOrder, deletionOrder } from './order.js';

async function visits(graph) {
  const seen = [];
  await walk(graph, async (node) => seen.push(node) > 0);
  return seen;
}

test('inferred edges give way in any graph, and what is left is walked in order', async () => {
  const node = fc.nat(12).map(String);
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(node, node), { maxLength: 40 }), async (pairs) => {
      const graph = new Map(pairs.flat().map((name) => [name, []]));
      for (const [from, to] of pairs)
        graph.get(from).push({ to, ...(Number(from) > Number(to) && { explicit: true }) });
      breakCycles(graph, String);
      const seen = await visits(graph);
      expect(seen).toHaveLength(graph.size);
      for (const [from, to] of pairs.filter(([a, b]) => Number(a) > Number(b)))
        expect(seen.indexOf(from)).toBeGreaterThan(seen.indexOf(to));
    }),
    { seed: 1 },
  );
});

test("a cycle of the program's own is shown", () => {
  const graph = new Map(['ab', 'bc', 'cb'].map(([from, to]) => [from, [{ to, explicit: true }]]));
  expect(() => breakCycles(graph, String)).toThrow(
    expect.objectContaining({ code: 'dependency-cycle', details: ['b → c → b'] }),
  );
});

test('objects are created after what they need, and deleted before it', async () => {
  const hook = {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: 'hook' },
    webhooks: [{ clientConfig: { service: { namespace: 'ns', name: 'web' } }, rules: [{ apiGroups: ['a.test'] }] }],
  };
  const inside = [
    widget('a.test', 'w'),
    deployment('web', { container: { envFrom: [{ configMapRef: { name: 'c' } }] } }),
    configMap('c'),
    service('web'),
  ];
  const objects = [
    hook,
    ...inside.map((object) => ({ ...object, metadata: { ...object.metadata, namespace: 'ns' } })),
    definition('a.test'),
    namespace('ns'),
  ];
  const nodes = objects.map((manifest) => ({
    manifest,
    identity: identityOf(manifest),
    key: keyOf(identityOf(manifest)),
  }));
  const chain = ['Namespace', 'ConfigMap', 'Deployment', 'ValidatingWebhookConfiguration', 'Widget'];
  const kinds = async (graph) =>
    (await visits(graph)).map((key) => key.split('/')[1]).filter((kind) => chain.includes(kind));
  expect(await kinds(creationOrder(nodes))).toEqual(chain);
  expect(await kinds(deletionOrder(nodes))).toEqual(chain.toReversed());
});
