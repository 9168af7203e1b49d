/** `kubelathe`: what a program is written with. Importing it loads no client, no engine and no compiler. */
export { type ErrorCode, KubelatheError, type SourceLocation } from './objects/errors.js';
export type { Embedded, Kind } from './objects/kind.js';
export type { KubeObject } from './objects/object.js';
export type { Live } from './client/live.js';
export { type Objects, type ProgramContext, type Stack, stack, type StackDefinition } from './program/stack.js';
