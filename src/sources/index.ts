/** `kubelathe/sources`: manifests, kustomizations and Helm charts as objects of a program. Built on `program` and `binaries`. */
export { helm, type HelmOptions } from './helm.js';
export { kustomize, yaml } from './manifests.js';
export type { SourceObject, SourceObjects } from './objects.js';
