/** `kubelathe/kind`: what generated modules are built on. */
export { defineKind, type Embedded, type Kind } from './objects/kind.js';
