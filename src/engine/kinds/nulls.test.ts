import { expect, test } from 'vitest';
import { withoutNulls } from './nulls.js';

const metadata = { name: 'a' };
const object = (apiVersion, kind, body) => ({ apiVersion, kind, metadata, ...body });

test('a built-in object loses every null but those in lists', () => {
  const pod = {
    metadata: { ...metadata, labels: { a: null } },
    spec: { containers: [{ args: [null], limits: { cpu: null } }] },
  };
  expect(withoutNulls(object('v1', 'Pod', pod), undefined)).toEqual(
    object('v1', 'Pod', {
      metadata: { ...metadata, labels: {} },
      spec: { containers: [{ args: [null], limits: {} }] },
    }),
  );
});

test("a CRD's default keeps its nulls", () => {
  const crd = (spec) => object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', { spec });
  const kept = { default: { a: null } };
  expect(withoutNulls(crd({ ...kept, properties: { default: { title: null } } }), undefined)).toEqual(
    crd({ ...kept, properties: { default: {} } }),
  );
});

test('a custom resource keeps the nulls that its schema takes, and all of them if that is not known', () => {
  const widget = (spec) => object('example.com/v1', 'Widget', { spec });
  const properties = {
    size: { type: 'integer' },
    owner: { type: 'string', nullable: true },
    values: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
    tags: { type: 'array', items: { type: 'object', additionalProperties: { type: 'string' } } },
  };
  const given = widget({ size: null, owner: null, values: { a: null }, tags: [{ a: null }] });
  expect(withoutNulls(given, { properties: { spec: { properties } } })).toEqual(
    widget({ owner: null, values: { a: null }, tags: [{}] }),
  );
  expect(withoutNulls(given, undefined)).toEqual(given);
});

test('an empty map of data is not set', () => {
  expect(withoutNulls(object('v1', 'ConfigMap', { binaryData: {} }), undefined)).toEqual(object('v1', 'ConfigMap', {}));
});
