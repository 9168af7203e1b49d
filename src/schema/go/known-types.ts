import type { Schema } from '../model.js';

const INT32: Schema = { type: 'integer', format: 'int32' };
const INT64: Schema = { type: 'integer', format: 'int64' };

export const BYTES: Schema = { type: 'string', format: 'byte' };

/** Go's own types by name, and those of its standard library by import path and name. */
export const KNOWN_TYPES: ReadonlyMap<string, Schema> = new Map<string, Schema>([
  ['string', { type: 'string' }],
  ['bool', { type: 'boolean' }],
  ['any', { type: 'any' }],
  ['float32', { type: 'number', format: 'float' }],
  ['float64', { type: 'number', format: 'double' }],
  ...['int8', 'int16', 'int32', 'uint8', 'uint16', 'byte', 'rune'].map((name) => [name, INT32] as const),
  ...['int', 'int64', 'uint', 'uint32', 'uint64', 'time.Duration'].map((name) => [name, INT64] as const),
  ['time.Time', { type: 'string', format: 'date-time' }],
  ['encoding/json.RawMessage', { type: 'any' }],
  ['encoding/json.Number', { type: 'number' }],
  ...['net.IP', 'net/netip.Addr', 'net/netip.Prefix'].map((name) => [name, { type: 'string' }] as const),
  ['net/http.Header', { type: 'object', values: { type: 'array', items: { type: 'string' } } }],
  ['k8s.io/apimachinery/pkg/apis/meta/v1/unstructured.Unstructured', { type: 'object', values: { type: 'any' } }],
]);

const BUILT_IN_PREFIXES = [
  ['k8s.io/api/', 'api/'],
  ['k8s.io/apimachinery/pkg/', 'apimachinery/'],
  ['k8s.io/apiextensions-apiserver/pkg/apis/', 'api/'],
  ['k8s.io/kube-aggregator/pkg/apis/', 'api/'],
] as const;

/** The module of this package that holds one of Kubernetes' own Go packages. */
export function builtInModule(importPath: string): string | undefined {
  const [prefix, root] = BUILT_IN_PREFIXES.find(([each]) => importPath.startsWith(each)) ?? [];
  return prefix && root + importPath.slice(prefix.length);
}
