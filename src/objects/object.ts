/** The metadata that kubelathe relies on in an object of any kind. */
export interface Metadata {
  name?: string;
  namespace?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  uid?: string;
  resourceVersion?: string;
}

/** The fields of metadata that the server sets. */
export const SERVER_METADATA = [
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
  'managedFields',
  'selfLink',
];

/** Any Kubernetes object. */
export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata?: Metadata;
}

/** Names one object of a known kind. Without a `namespace`, the default one applies. */
export interface ObjectKey {
  name: string;
  namespace?: string | undefined;
}

/** A JSON object whose fields are not known. */
export type Fields = Record<string, unknown>;

/** An object as a user wrote it, known to have a name and nothing more. */
export interface Manifest extends KubeObject, Fields {
  metadata: Metadata & Fields & { name: string };
}

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Assigns a field whose name came from input, where a plain `__proto__` assignment would not make one. */
export function setField(target: Fields, name: string, value: unknown): void {
  if (name !== '__proto__') target[name] = value;
  else Object.defineProperty(target, name, { value, enumerable: true, writable: true, configurable: true });
}

/** The value at a path of field names, if all of the path exists. */
export function fieldAt(value: unknown, ...names: string[]): unknown {
  let current = value;
  for (const name of names) current = isFields(current) && Object.hasOwn(current, name) ? current[name] : undefined;
  return current;
}

/** An object of a kind that has no type here. */
export type UntypedObject = KubeObject & Fields;
