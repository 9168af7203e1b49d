import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import type { Environment } from '../base/environment.js';
import { KubelatheError } from '../base/errors.js';
import { fromWorkingFolder } from '../base/working-folder.js';
import { PROXY_SCHEMES, proxyFromEnvironment } from '../network/proxy.js';
import type { Access, ClientCertificate, ExecPlugin, Impersonation, OidcProvider, User } from './access.js';
import { inClusterAccess } from './in-cluster.js';
import { keyPairProblem } from './key-pair.js';
import { Section } from './kubeconfig-file.js';
import { lastGood } from './last-good.js';

export interface KubeconfigOptions {
  /** One kubeconfig file. By default, the files of KUBECONFIG, else `~/.kube/config`, else the pod's own ServiceAccount. */
  kubeconfig?: string | undefined;
  /** By default, the kubeconfig's current context. */
  context?: string | undefined;
  /** The environment for KUBECONFIG, HOME, proxies, SSL_CERT_FILE and exec plugins. By default, the process's. */
  env?: Environment | undefined;
  /**
   * Called with each line that an exec plugin writes to stderr, such as a sign-in prompt, while the plugin runs. If the
   * process's stderr is a terminal, the plugin writes to the terminal instead.
   */
  onPluginMessage?: ((line: string) => void) | undefined;
}

const EXEC_VERSIONS = ['client.authentication.k8s.io/v1', 'client.authentication.k8s.io/v1beta1'];

/** Finds the cluster and the user as kubectl does. Across several files, the first definition of a name wins whole. */
export function loadAccess({ kubeconfig, context, env = process.env, onPluginMessage }: KubeconfigOptions): Access {
  const { candidates, files, roots, current } = readFiles(kubeconfig, env);
  const contexts = collect(roots, 'context');
  const name = context ?? current;

  if (name === undefined && kubeconfig === undefined) {
    const access = inClusterAccess(env);
    if (access) return access;
  }
  if (roots.length === 0) {
    throw new KubelatheError('unreachable', `no cluster is configured: found no ${candidates.join(' or ')}`, {
      hint: 'Name a kubeconfig with --kubeconfig or KUBECONFIG, or try things out with --sandbox.',
    });
  }
  const chosen = name === undefined ? undefined : contexts.get(name);
  if (name === undefined || !chosen) {
    const problem = name === undefined ? 'has no current context' : `has no context "${name}"`;
    throw new KubelatheError('invalid-kubeconfig', `the kubeconfig ${files.join(delimiter)} ${problem}`, {
      hint: contexts.size > 0 ? `Choose one with --context: ${[...contexts.keys()].join(', ')}.` : undefined,
    });
  }

  const named = (part: string): Section | undefined => {
    const wanted = chosen.text(part);
    if (wanted === undefined) return undefined;
    return collect(roots, part).get(wanted) ?? chosen.fail(`names the ${part} "${wanted}", which is not defined`);
  };
  const cluster = named('cluster') ?? chosen.fail('names no cluster');
  const access = { ...readCluster(cluster, env), context: name, namespace: chosen.text('namespace') ?? 'default' };
  const userName = chosen.text('user') ?? '';
  if (access.server.protocol === 'http:') {
    // Credentials are never sent over plain HTTP, so for a server such as `kubectl proxy` they need not be usable.
    const user = collect(roots, 'user').get(userName);
    return { ...access, user: { impersonate: user && readImpersonation(user) } };
  }
  const user = named('user');
  if (!user) return { ...access, user: {} };
  return {
    ...access,
    user: { ...readUser(user, cluster, env, onPluginMessage), oidc: readProvider(user, userName, env) },
  };
}

export interface ContextSummary {
  context: string;
  /** The URL of the API server, in the form of `Client.server`. */
  server: string | undefined;
  isCurrent: boolean;
}

/** The contexts of a kubeconfig. No certificate or credential is read, so one broken context does not hide the others. */
export function listContexts({ kubeconfig, env = process.env }: KubeconfigOptions): ContextSummary[] {
  const { roots, current } = readFiles(kubeconfig, env);
  const clusters = collect(roots, 'cluster');
  return [...collect(roots, 'context')].map(([context, section]) => {
    const cluster = clusters.get(section.text('cluster') ?? '');
    const server = cluster && serverOf(cluster);
    return { context, server: server ? formatServer(server) : undefined, isCurrent: context === current };
  });
}

export function formatServer({ origin, pathname }: URL): string {
  return origin + pathname.replace(/\/$/, '');
}

function readFiles(
  kubeconfig: string | undefined,
  env: Environment,
): { candidates: string[]; files: string[]; roots: Section[]; current: string | undefined } {
  const candidates = kubeconfig === undefined ? defaultFiles(env) : [kubeconfig];
  const files = candidates.filter((file) => kubeconfig !== undefined || existsSync(fromWorkingFolder(file)));
  const roots = files.map((file) => Section.read(fromWorkingFolder(file)));
  return { candidates, files, roots, current: roots.map((root) => root.text('current-context')).find(Boolean) };
}

function defaultFiles(env: Environment): string[] {
  const listed = env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  return listed.length > 0 ? listed : [join(env.HOME ?? env.USERPROFILE ?? homedir(), '.kube', 'config')];
}

function collect(roots: Section[], part: string): Map<string, Section> {
  const found = new Map<string, Section>();
  for (const entry of roots.flatMap((root) => root.sections(`${part}s`))) {
    const name = entry.text('name') ?? '';
    if (!found.has(name)) found.set(name, entry.section(part, `the ${part} "${name}"`) ?? entry);
  }
  return found;
}

/** An address with no scheme means HTTPS only if the cluster has TLS settings. */
function serverOf(cluster: Section): URL | null {
  const address = cluster.text('server') ?? '';
  const hasTls = ['certificate-authority', 'certificate-authority-data', 'insecure-skip-tls-verify'].some((name) =>
    cluster.raw(name),
  );
  return URL.parse(address.includes('://') ? address : `${hasTls ? 'https' : 'http'}://${address}`);
}

function readCluster(cluster: Section, env: Environment): Omit<Access, 'context' | 'namespace' | 'user'> {
  const address = cluster.text('server') ?? cluster.fail('has no server');
  const certificateAuthority = cluster.pem('certificate-authority');
  const insecure = cluster.flag('insecure-skip-tls-verify');
  if (certificateAuthority && insecure) cluster.fail('has both a certificate authority and insecure-skip-tls-verify');
  const server = serverOf(cluster);
  if (!server || !/^https?:$/.test(server.protocol)) cluster.fail(`has a server that is not a URL: ${address}`);
  const proxyUrl = cluster.text('proxy-url');
  const proxy = proxyUrl ? URL.parse(proxyUrl) : proxyFromEnvironment(server, env);
  if (proxy === null || (proxy && !PROXY_SCHEMES.includes(proxy.protocol))) {
    cluster.fail('has a proxy-url that is not an http, https or socks5 URL');
  }
  const serverName = cluster.text('tls-server-name');
  return {
    server,
    readAuthority: certificateAuthority && lastGood(() => cluster.pem('certificate-authority') ?? certificateAuthority),
    insecure,
    serverName,
    proxy,
    env,
    disableCompression: cluster.flag('disable-compression'),
  };
}

function readUser(user: Section, cluster: Section, env: Environment, onMessage: ExecPlugin['onMessage']): User {
  const exec = user.section('exec');
  const username = user.text('username');
  return {
    token: user.text('token'),
    tokenFile: user.path('tokenFile'),
    readCertificate: certificateReader(user),
    basic: username && `${username}:${user.text('password') ?? ''}`,
    exec: exec && { ...readExec(exec, cluster, env), onMessage },
    impersonate: readImpersonation(user),
  };
}

function certificateReader(user: Section): User['readCertificate'] {
  if (!user.pem('client-certificate')) return undefined;
  const read = (): ClientCertificate => {
    const cert = String(user.pem('client-certificate'));
    const key = String(user.pem('client-key') ?? user.fail('has a client certificate but no client key'));
    const problem = keyPairProblem({ cert, key });
    return problem ? user.fail(`has ${problem}`) : { cert, key };
  };
  if (user.path('client-certificate') || user.path('client-key')) return lastGood(read);
  const inline = read();
  return () => inline;
}

/** Of the old auth providers only `oidc` is left in kubectl. A `token` takes the place of any. */
function readProvider(user: Section, name: string, env: Environment): OidcProvider | undefined {
  const provider = user.section('auth-provider');
  if (!provider || user.text('token')) return undefined;
  if (provider.text('name') !== 'oidc') {
    const hint = 'Switch it to an exec plugin, such as gke-gcloud-auth-plugin or kubelogin.';
    user.fail(`needs the auth-provider "${provider.text('name') ?? ''}", which is not supported`, hint);
  }
  return {
    user: name,
    config: provider.section('config') ?? user.fail('has an oidc auth-provider with no config'),
    env,
  };
}

function readImpersonation(user: Section): Impersonation | undefined {
  const name = user.text('as');
  const groups = user.texts('as-groups');
  const uid = user.text('as-uid');
  const extras = user.section('as-user-extra');
  const extra = extras && Object.fromEntries(extras.names().map((field) => [field, extras.texts(field)]));
  if (name) return { user: name, uid, groups, extra };
  return groups.length > 0 || uid ? user.fail('impersonates groups or a UID, but no user') : undefined;
}

function readExec(exec: Section, cluster: Section, env: Environment): Omit<ExecPlugin, 'onMessage'> {
  const command = exec.text('command') ?? exec.fail('has an exec plugin with no command');
  const apiVersion = exec.text('apiVersion') ?? '';
  if (!EXEC_VERSIONS.includes(apiVersion)) {
    exec.fail(`has an exec plugin with the apiVersion "${apiVersion}"`, `Use ${EXEC_VERSIONS.join(' or ')}.`);
  }
  const variables = exec.sections('env').map((entry) => [entry.text('name') ?? '', entry.text('value') ?? ''] as const);
  return {
    apiVersion,
    command: (/[\\/]/.test(command) && exec.path('command')) || command,
    path: variables.some(([name]) => name === 'PATH') ? env.PATH : undefined,
    args: exec.texts('args'),
    env: { ...env, ...Object.fromEntries(variables) },
    installHint: exec.text('installHint'),
    interactiveMode: exec.text('interactiveMode') ?? 'IfAvailable',
    cluster: exec.flag('provideClusterInfo') ? describeCluster(cluster) : undefined,
  };
}

function describeCluster(cluster: Section): object {
  const extension = cluster
    .sections('extensions')
    .find((entry) => entry.text('name') === 'client.authentication.k8s.io/exec');
  const copied = ['server', 'tls-server-name', 'insecure-skip-tls-verify', 'proxy-url', 'disable-compression'];
  return {
    ...Object.fromEntries(copied.map((name) => [name, cluster.raw(name)])),
    'certificate-authority-data': cluster.pem('certificate-authority')?.toString('base64'),
    config: extension?.raw('extension'),
  };
}
