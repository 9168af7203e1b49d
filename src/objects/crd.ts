import { fieldAt, type KubeObject } from './object.js';

export function isCrd({ apiVersion, kind }: Pick<KubeObject, 'apiVersion' | 'kind'>): boolean {
  return kind === 'CustomResourceDefinition' && apiVersion.startsWith('apiextensions.k8s.io/');
}

/** `group/Kind` of the kind that a CRD defines. */
export function crdGroupKind(definition: unknown): string {
  const parts = [fieldAt(definition, 'spec', 'group'), fieldAt(definition, 'spec', 'names', 'kind')];
  return parts.map((part) => (typeof part === 'string' ? part : '')).join('/');
}

/** The kind that a CRD defines, in each API version that it serves. */
export function kindsServedBy(definition: unknown): { apiVersion: string; kind: string }[] {
  const [group, kind = ''] = crdGroupKind(definition).split('/');
  const versions = fieldAt(definition, 'spec', 'versions');
  return (Array.isArray(versions) ? versions : [])
    .filter((version) => fieldAt(version, 'served') === true)
    .map((version) => ({ apiVersion: `${group}/${String(fieldAt(version, 'name'))}`, kind }));
}
