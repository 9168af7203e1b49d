import type { Environment } from '../base/environment.js';
import type { Section } from './kubeconfig-file.js';

/** How to reach a server, and how to check its certificate. */
export interface Endpoint {
  server: URL;
  /** Reads the CA, whose file may change. With none, the system's trust store is used. */
  readAuthority?: (() => Buffer) | undefined;
  insecure?: boolean | undefined;
  serverName?: string | undefined;
  proxy?: URL | undefined;
  /** For SSL_CERT_FILE and the like. */
  env: Environment;
}

/** Everything needed to reach one cluster as one user, with every file already found. */
export interface Access extends Endpoint {
  /** The kubeconfig context, or `in-cluster`. */
  context: string;
  namespace: string;
  disableCompression?: boolean | undefined;
  user: User;
}

export interface User {
  token?: string | undefined;
  tokenFile?: string | undefined;
  /** Reads the client certificate, whose files may change. */
  readCertificate?: (() => ClientCertificate) | undefined;
  /** `name:password`. */
  basic?: string | undefined;
  exec?: ExecPlugin | undefined;
  oidc?: OidcProvider | undefined;
  impersonate?: Impersonation | undefined;
}

export interface ClientCertificate {
  cert: string;
  key: string;
}

/** Whom to act as, in place of the user who signs in. */
export interface Impersonation {
  user: string;
  uid?: string | undefined;
  groups?: readonly string[] | undefined;
  extra?: Readonly<Record<string, readonly string[]>> | undefined;
}

/** A user whose `auth-provider` is `oidc`. */
export interface OidcProvider {
  /** The user's name in the kubeconfig. */
  user: string;
  /** The provider's `config`, as it was when the client was made. */
  config: Section;
  env: Environment;
}

export interface ExecPlugin {
  apiVersion: string;
  command: string;
  /** The client's own PATH, if the kubeconfig gives the plugin another. */
  path: string | undefined;
  args: string[];
  env: Record<string, string | undefined>;
  installHint: string | undefined;
  interactiveMode: string;
  /** What the plugin is told of the cluster, if it asked with `provideClusterInfo`. */
  cluster: object | undefined;
  onMessage: ((line: string) => void) | undefined;
}
