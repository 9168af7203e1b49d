/** `kubelathe/testing`: what users' own tests need. It stands on the sandbox and on programs. */
export type { Simulation } from '../sandbox/node/simulations.js';
export { type Sandbox, type SandboxOptions, startSandbox } from '../sandbox/private.js';
export { render, type Rendering, type RenderOptions } from './render.js';
