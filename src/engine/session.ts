import { createHash } from 'node:crypto';
import type { Client } from '../client/client.js';
import { KubelatheError } from '../objects/errors.js';
import { type Limiter, limiter } from './limiter.js';
import type { EngineEvent, ObjectReference, Phase } from './results.js';

export interface StackOptions {
  client: Client;
  stack: string;
  /** Holds the stack's state, and every object that names no namespace. */
  namespace: string;
  onEvent?: ((event: EngineEvent) => void) | undefined;
  /** Stops the run cleanly: writes under way finish and are recorded, and no more begin. */
  signal?: AbortSignal | undefined;
}

export const FIELD_MANAGER = 'kubelathe';

/** More than this gains nothing, and stays under the 100 streams that one connection is sure to have. */
const REQUESTS_IN_FLIGHT = 64;

const STACK_NAME = /^[a-z\d](?:[a-z\d-]*[a-z\d])?(?:\.[a-z\d](?:[a-z\d-]*[a-z\d])?)*$/;
const NAMESPACE_NAME = /^[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?$/;

/** One command's view of one stack. */
export class Session {
  readonly client: Client;
  readonly stack: string;
  readonly namespace: string;
  /** The name of the ConfigMap, the Secret and the Lease that hold the stack's state. */
  readonly stateName: string;
  /** The ApplySet id, which labels every member. */
  readonly id: string;
  readonly signal: AbortSignal | undefined;
  readonly limit: Limiter = limiter(REQUESTS_IN_FLIGHT);
  readonly emit: (event: EngineEvent) => void;

  constructor({ client, stack, namespace, onEvent, signal }: StackOptions) {
    const hint = 'Use at most 63 lower-case letters, digits and hyphens.';
    if (stack.length > 63 || !STACK_NAME.test(stack))
      throw new KubelatheError('usage', `"${stack}" cannot be the name of a stack`, { hint });
    if (!NAMESPACE_NAME.test(namespace))
      throw new KubelatheError('usage', `"${namespace}" cannot be the name of a namespace`, { hint });
    this.client = client;
    this.stack = stack;
    this.namespace = namespace;
    this.stateName = `kubelathe.${stack}`;
    this.id = `applyset-${createHash('sha256').update(`${this.stateName}.${namespace}.ConfigMap.`).digest('base64url')}-v1`;
    this.signal = signal;
    this.emit = onEvent ?? ((): void => {});
  }

  report(phase: Phase, object: ObjectReference, message?: string): void {
    this.emit({ type: 'object', phase, object, ...(message !== undefined && { message }) });
  }
}
