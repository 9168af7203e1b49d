import { fieldAt, type KubeObject } from './object.js';

export function isCrd({ apiVersion, kind }: Pick<KubeObject, 'apiVersion' | 'kind'>): boolean {
  return kind === 'CustomResourceDefinition' && apiVersion.startsWith('apiextensions.k8s.io/');
}

/** `group/Kind` of the kind that a CRD defines. */
export function crdGroupKind(definition: unknown): string {
  const parts = [fieldAt(definition, 'spec', 'group'), fieldAt(definition, 'spec', 'names', 'kind')];
  return parts.map((part) => (typeof part === 'string' ? part : '')).join('/');
}
