import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { KubelatheError, messageOf } from '../base/errors.js';
import type { ControlPlanePrograms } from '../binaries/control-plane.js';
import { ignoreStatus } from '../client/api-error.js';
import { type Client, connect } from '../client/client.js';
import { minorOf } from '../formats/release.js';
import { DEFAULT_NAME, FILES } from './files.js';
import { Program } from './processes.js';

export interface ControlPlaneOptions {
  /** The name of its context in the kubeconfig. */
  name?: string;
  programs: ControlPlanePrograms;
  /** Further flags for kube-apiserver. */
  apiServerArgs: readonly string[];
  /** Whether to run the controller manager and the simulated node. */
  controllers: boolean;
}

const START_TIMEOUT = 120_000;
const PORT_ATTEMPTS = 3;

/** etcd, the API server and the controller manager, with their files in the working folder. */
export class ControlPlane {
  /** Rejects when any of the programs ends. */
  readonly failed: Promise<never>;
  readonly #options: ControlPlaneOptions;
  readonly #minor: number;
  readonly #running: Program[] = [];
  readonly #token = randomBytes(32).toString('hex');
  #fail: (error: Error) => void = () => {};

  constructor(options: ControlPlaneOptions) {
    this.#options = options;
    this.#minor = minorOf(options.programs.version);
    this.failed = new Promise((_, reject) => (this.#fail = reject));
  }

  /** Starts etcd and the API server, and resolves once they serve. */
  async start(): Promise<Client> {
    this.#supervise(this.#run(this.#options.programs.etcd, ETCD_ARGS));
    this.#writeFiles();
    await until('etcd', () => existsSync(FILES.etcdSocket));
    for (let attempt = 1; ; attempt++) {
      const port = await freePort();
      const server = this.#run(this.#options.programs.apiServer, this.#apiServerArgs(port));
      const abandoned = new AbortController();
      const outcome = await Promise.race([server.ended, this.#connect(port, abandoned.signal)]);
      if (!(outcome instanceof KubelatheError)) {
        this.#supervise(server);
        return outcome;
      }
      abandoned.abort();
      // Another process may take a port between our check that it is free and the bind.
      if (attempt === PORT_ATTEMPTS || !outcome.details.join().includes('address already in use')) throw outcome;
    }
  }

  /** Starts the controller manager, and resolves once pods can be created in the default namespace. */
  async startControllers(client: Client): Promise<void> {
    const args = [
      `--kubeconfig=${FILES.kubeconfig}`,
      '--leader-elect=false',
      '--secure-port=0',
      ...(this.#minor < 22 ? ['--port=0'] : []),
      `--service-account-private-key-file=${FILES.accountKey}`,
      `--root-ca-file=${FILES.certificate}`,
      '--flex-volume-plugin-dir=volume-plugins',
      '--kube-api-qps=500',
      '--kube-api-burst=1000',
    ];
    this.#supervise(this.#run(this.#options.programs.controllerManager, args));
    await until('kube-controller-manager', () => exists(client, '/api/v1/namespaces/default/serviceaccounts/default'));
  }

  async stop(): Promise<void> {
    await Promise.all(this.#running.map((program) => program.stop()));
  }

  #run(file: string, args: readonly string[]): Program {
    const program = new Program(file, args);
    this.#running.push(program);
    return program;
  }

  #supervise(program: Program): void {
    void program.ended.then(this.#fail);
  }

  #writeFiles(): void {
    writeFileSync(FILES.tokens, `${this.#token},sandbox-admin,sandbox-admin,system:masters\n`);
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    writeFileSync(FILES.accountKey, privateKey.export({ type: 'pkcs1', format: 'pem' }));
    const connection = { proxyProtocol: 'HTTPConnect', transport: { uds: { udsName: FILES.egressSocket } } };
    const apiVersion = `apiserver.k8s.io/${this.#minor < 20 ? 'v1alpha1' : 'v1beta1'}`;
    const egress = {
      apiVersion,
      kind: 'EgressSelectorConfiguration',
      egressSelections: [{ name: 'cluster', connection }],
    };
    writeFileSync(FILES.egressConfig, JSON.stringify(egress));
  }

  #apiServerArgs(port: number): string[] {
    return [
      `--etcd-servers=unix://${FILES.etcdSocket}`,
      '--bind-address=127.0.0.1',
      '--advertise-address=127.0.0.1',
      '--endpoint-reconciler-type=none',
      `--secure-port=${port}`,
      // Until 1.20 a second port, with no authentication, was open by default.
      ...(this.#minor < 20 ? ['--insecure-port=0'] : []),
      `--cert-dir=${FILES.certificates}`,
      '--anonymous-auth=false',
      `--token-auth-file=${FILES.tokens}`,
      '--authorization-mode=RBAC',
      `--service-account-key-file=${FILES.accountKey}`,
      `--service-account-signing-key-file=${FILES.accountKey}`,
      '--service-account-issuer=https://kubernetes.default.svc',
      '--service-cluster-ip-range=10.96.0.0/16',
      '--allow-privileged',
      `--egress-selector-config-file=${FILES.egressConfig}`,
      ...this.#options.apiServerArgs,
    ];
  }

  async #connect(port: number, signal: AbortSignal): Promise<Client> {
    // The server writes its certificate first, so once the key is there the certificate is whole.
    await until('kube-apiserver', () => existsSync(FILES.certificateKey), signal);
    const { name = DEFAULT_NAME } = this.#options;
    const cluster = {
      server: `https://127.0.0.1:${port}`,
      'certificate-authority-data': readFileSync(FILES.certificate, 'base64'),
      'disable-compression': true,
    };
    const kubeconfig = {
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': name,
      clusters: [{ name, cluster }],
      users: [{ name, user: { token: this.#token } }],
      contexts: [{ name, context: { cluster: name, user: name } }],
    };
    writeFileSync(FILES.kubeconfig, `${JSON.stringify(kubeconfig, undefined, 2)}\n`);
    const client = connect({ kubeconfig: FILES.kubeconfig, env: {} });
    await until(
      'kube-apiserver',
      async () => (await client.isReady()) && exists(client, '/api/v1/namespaces/default/services/kubernetes'),
      signal,
    );
    return client;
  }
}

const ETCD_ARGS = [
  '--data-dir=etcd-data',
  '--unsafe-no-fsync',
  `--listen-client-urls=unix://${FILES.etcdSocket}`,
  `--advertise-client-urls=unix://${FILES.etcdSocket}`,
  `--listen-peer-urls=unix://${FILES.etcdPeerSocket}`,
  `--initial-advertise-peer-urls=unix://${FILES.etcdPeerSocket}`,
  `--initial-cluster=default=unix://${FILES.etcdPeerSocket}`,
  '--enable-grpc-gateway=false',
  // A single etcd member need not wait long to elect itself.
  '--heartbeat-interval=20',
  '--election-timeout=100',
];

async function exists(client: Client, path: string): Promise<boolean> {
  return (await client.request({ path, retries: 0 }).catch(ignoreStatus(404))) !== undefined;
}

async function until(subject: string, test: () => boolean | Promise<boolean>, signal?: AbortSignal): Promise<void> {
  const deadline = Date.now() + START_TIMEOUT;
  const details: string[] = [];
  while (Date.now() < deadline) {
    try {
      if (await test()) return;
    } catch (error) {
      details[0] = messageOf(error);
    }
    await sleep(50, undefined, { signal });
  }
  throw new KubelatheError('sandbox-failed', `${subject} was not ready after ${START_TIMEOUT / 1000} seconds`, {
    details,
  });
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
