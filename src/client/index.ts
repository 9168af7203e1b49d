/**
 * `kubelathe/client`: kubeconfig, transport, discovery and watch, behind one typed client. It stands on `objects` and
 * `network`; the engine and the sandbox stand on it.
 */
export type { KindReference } from '../objects/kind.js';
export type { ObjectKey } from '../objects/object.js';
export type { Live } from './live.js';
export type { Impersonation } from './access.js';
export { ApiError, type FailureStatus } from './api-error.js';
export { type Client, connect, type Page } from './client.js';
export type { DiscoveryResult, Resource } from './discovery.js';
export type * from './options.js';
export type { Request } from './transport.js';
export type { WatchEvent } from './watch.js';
