/** `kubelathe/testing`: helpers for users' own tests, built on `sandbox/` and `program/`. */
export type { Simulation } from '../sandbox/node/simulations.js';
export { type Sandbox, type SandboxOptions, startSandbox } from '../sandbox/private.js';
export { render, type Rendering, type RenderOptions } from './render.js';
