/** `kubelathe/testing`: what users' own tests need. It stands on the sandbox. */
export { type Sandbox, type SandboxOptions, startSandbox } from '../sandbox/private.js';
