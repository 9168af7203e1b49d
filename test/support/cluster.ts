import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { inject } from 'vitest';
import { connect } from '../../src/client/client.js';
import { down, history, output, outputs, plan, rollback, status, up } from '../../src/engine/index.js';
import { CLI, kubectl, start } from './commands.js';
import { fileWith } from './files.js';

export function unique(prefix) {
  return `${prefix}-${randomBytes(4).toString('hex')}`;
}

/** A copy of a sandbox's kubeconfig, with some of its cluster changed or another user. */
export function kubeconfigLike(kubeconfig, { cluster = {}, user = undefined }) {
  const config = JSON.parse(readFileSync(kubeconfig, 'utf8'));
  Object.assign(config.clusters[0].cluster, cluster);
  if (user) config.users[0].user = user;
  return fileWith('kubeconfig', config);
}

/**
 * A new namespace, and a stack in it to drive through the engine or the command line. `cluster` is `full`, `old`, `bare` or
 * the path of a kubeconfig.
 */
export async function newStack(cluster = 'full', { create = true } = {}) {
  const kubeconfig = cluster.includes('/') ? cluster : inject(cluster);
  const namespace = unique('test');
  const client = connect({ kubeconfig, namespace, env: {} });
  if (create) await client.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
  const events = [];
  // No controller answers the tests' custom resources, so they get no time for a first status unless a test gives it.
  const target = {
    client,
    stack: 'app',
    namespace,
    onEvent: (event) => events.push(event),
    timeout: 60_000,
    firstStatusTime: 0,
  };

  /** Starts a command on the stack, with a program's path or with objects on stdin. */
  function begin(args, input?, { through = kubeconfig, env = {} } = {}) {
    const inputs = typeof input === 'string' ? [input] : input ? ['-'] : [];
    const flags = ['--stack', 'app', '-n', namespace, '--kubeconfig', through];
    const text = Array.isArray(input) ? input.map((object) => JSON.stringify(object)).join('\n') : '';
    return start(process.execPath, [CLI, ...args, ...inputs, ...flags], { input: text, env });
  }

  return {
    kubeconfig,
    namespace,
    client,
    events,
    begin,
    cli: (args, input?, options?) => begin(args, input, options).done,
    kubectl: (args, input?) =>
      kubectl(kubeconfig, ['-n', namespace, ...args.split(' ')], input && JSON.stringify(input)),
    plan: (objects, options = {}) => plan(objects, { ...target, ...options }),
    up: (objects, options = {}) => up(objects, { ...target, ...options }),
    down: (options = {}) => down({ ...target, ...options }),
    rollback: (options = {}) => rollback({ ...target, ...options }),
    status: (options = {}) => status({ ...target, ...options }),
    history: async () => (await history(target)).map(({ number, status: outcome }) => `${number} ${outcome}`),
    outputs: () => outputs(target),
    output: (name) => output(name, target),
    /** The live form of a manifest, if there is one. */
    read: (object) => client.find(object, object.metadata),
    /** Writes a status, as a controller would. */
    setStatus: (object, fields) => client.patch(object, object.metadata, { status: fields }, { subresource: 'status' }),
    /** A kubeconfig for a new account that has only the given Role rules or ClusterRole, in this namespace. */
    async account(rights) {
      const name = unique('account');
      const metadata = { name };
      const apiVersion = 'rbac.authorization.k8s.io/v1';
      const account = await client.create({ apiVersion: 'v1', kind: 'ServiceAccount', metadata });
      const named = typeof rights === 'string';
      if (!named) await client.create({ apiVersion, kind: 'Role', metadata, rules: rights });
      const roleRef = named ? { kind: 'ClusterRole', name: rights } : { kind: 'Role', name };
      await client.create({
        apiVersion,
        kind: 'RoleBinding',
        metadata,
        roleRef,
        subjects: [{ kind: 'ServiceAccount', name, namespace }],
      });
      const request = { apiVersion: 'authentication.k8s.io/v1', kind: 'TokenRequest', spec: {} };
      const { token } = (await client.createSubresource(account, metadata, 'token', request)).status;
      return kubeconfigLike(kubeconfig, { user: { token } });
    },
  };
}

/** A plan as `action Kind/name` lines, sorted. */
export function actions({ changes }) {
  return changes.map(({ action, kind, name }) => `${action} ${kind}/${name}`).toSorted();
}

/** Resolves once a condition holds. Unlike `expect.poll`, it works in concurrent tests. */
export async function until(holds) {
  while (!(await holds())) await sleep(50);
}

/** The error that a promise rejects with. */
export function failure(promise) {
  return promise.then(
    () => Promise.reject(new Error('expected a failure')),
    (error) => error,
  );
}
