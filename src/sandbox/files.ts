/** What a sandbox's folder holds. Only its owner can enter it, which also guards the sockets inside. */
export const FILES = {
  /** Written last, once the sandbox works. */
  info: 'sandbox.json',
  /** Holds the supervisor's process id. The supervisor stops when this file is gone. */
  running: 'running',
  kubeconfig: 'kubeconfig',
  tokens: 'tokens.csv',
  accountKey: 'service-account.key',
  egressConfig: 'egress.json',
  certificates: 'certificates',
  certificate: 'certificates/apiserver.crt',
  certificateKey: 'certificates/apiserver.key',
  // Sockets are named relative to the folder: an absolute path could pass the limit of about 100 bytes.
  egressSocket: 'egress.sock',
  // etcd takes a socket's name only in the form host:port.
  etcdSocket: 'etcd:1',
  etcdPeerSocket: 'etcd:2',
} as const;

/** The name, and so the context, of a sandbox that was given none. */
export const DEFAULT_NAME = 'kubelathe-sandbox';

/** How to reach a running sandbox. */
export interface SandboxInfo {
  /** The path of a kubeconfig with cluster-admin permissions. */
  kubeconfig: string;
  /** The API server's URL, on loopback. */
  server: string;
  /** Such as `1.34.3`. */
  version: string;
  /** Also the name of its context. Absent if it was given none. */
  name?: string;
}
