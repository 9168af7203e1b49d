/** Resolves which stack on which cluster a call is about. */

import { KubelatheError } from '../../base/errors.js';
import { type Client, connect } from '../../client/client.js';
import type { ProgramContext } from '../../program/authoring/stack.js';
import { requireAllowed } from '../../program/cluster-match.js';
import { chooseContext, type ContextOptions, programOf, type ProgramSource } from '../../program/program.js';
import type { EngineEvent } from '../model/results.js';
import { chooseKubeContext, requireCluster } from './cluster-choice.js';
import { Interruption } from './interruption.js';
import { Redactor } from './redactor.js';
import { Session } from './session.js';
import type { SharedWork } from './upstream.js';

export interface ClusterOptions {
  /** The kubeconfig's path. By default, `KUBECONFIG`, else `~/.kube/config`. */
  kubeconfig?: string | undefined;
  /** By default, the one that the environment's `cluster` names, else the kubeconfig's current one. */
  context?: string | undefined;
  /** A client to use in place of `kubeconfig` and `context`. It is left open, and the server's warnings go to its own `onWarning`. */
  client?: Client | undefined;
  onEvent?: ((event: EngineEvent) => void) | undefined;
  /**
   * Ends the call with the error `interrupted`: at once while it only reads, and otherwise once the writes under way
   * are recorded and the lock is released.
   */
  signal?: AbortSignal | undefined;
  /**
   * Set for a run of a larger command, which has checked that `client` is on the environment's cluster.
   * @internal
   */
  shared?: SharedWork<Session>;
}

export interface StackOptions extends ClusterOptions, ContextOptions {}

/** For a call that needs no objects. */
export interface DeployedOptions extends StackOptions {
  /** Gives the stack's name, namespace, environments and `health`. Its objects are not built. */
  program?: ProgramSource | undefined;
}

export async function withClient<T>(
  options: ClusterOptions,
  work: (client: Client, secrets: Redactor, interruption: Interruption) => Promise<T>,
): Promise<T> {
  const secrets = new Redactor();
  const warned = new Set<string>();
  const onWarning = (message: string): void => {
    if (!warned.has(message))
      options.onEvent?.({ type: 'warning', message: `the cluster says: ${secrets.message(message)}` });
    warned.add(message);
  };
  const onPluginMessage = (line: string): void => options.onEvent?.({ type: 'note', message: secrets.message(line) });
  const client =
    options.client ?? connect({ kubeconfig: options.kubeconfig, context: options.context, onWarning, onPluginMessage });
  try {
    const interruption = new Interruption(options.signal);
    return await interruption.during(() =>
      work(client.until(interruption.signal, options.shared && { onWarning }), secrets, interruption),
    );
  } catch (error) {
    throw secrets.error(error);
  } finally {
    if (!options.client) client.close();
  }
}

export async function withSession<T>(
  options: DeployedOptions & { readOnly?: boolean | undefined },
  work: (session: Session, context: ProgramContext) => Promise<T>,
): Promise<T> {
  const program = programOf(options.program);
  const { stack, namespace: chosen, env, environment, config } = chooseContext(program, options);
  requireName(stack);
  const allowed = environment && !options.shared && requireAllowed(stack, env, environment.cluster);
  const context =
    allowed && !options.client && options.context === undefined
      ? await chooseKubeContext({ kubeconfig: options.kubeconfig }, env ?? '', allowed)
      : options.context;
  return withClient({ ...options, context }, async (client, secrets, interruption) => {
    const { signal, readOnly = false } = options;
    // Work that goes on after an interruption must emit no event.
    const emit = (event: EngineEvent): void => {
      if (!interruption.signal.aborted) options.onEvent?.(event);
    };
    const namespace = chosen ?? client.namespace;
    const healthRules = program.stack?.health;
    const common = { client, secrets, emit, signal, interruption, shared: options.shared };
    const session = new Session({ ...common, stack, namespace, env, readOnly, healthRules });
    session.emit({ type: 'target', stack, namespace, context: client.context, server: client.server });
    if (allowed) await requireCluster(client, env ?? '', allowed);
    return work(session, { stack, namespace, config, ...(env !== undefined && { env }) });
  });
}

export function requireName(stack: string | undefined): asserts stack is string {
  if (stack !== undefined) return;
  throw new KubelatheError('usage', 'the stack has no name', {
    hint: 'Pass --stack NAME, or export stack({ name, objects }) from the program.',
  });
}
