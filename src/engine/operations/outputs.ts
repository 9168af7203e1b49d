import { readOutput } from '../inventory/outputs.js';
import { Store } from '../inventory/store.js';
import { type DeployedOptions, withSession } from '../session/connect.js';

export interface Output {
  secret: boolean;
  /** Absent from a secret output, unless it was asked for by name. */
  value?: unknown;
}

/** A stack's outputs, without the values of the secret ones. It reads no Secret. */
export function outputs(options: DeployedOptions): Promise<Record<string, Output>> {
  return withSession({ ...options, readOnly: true }, async (session) => {
    const stored = Object.entries((await Store.require(session)).inventory.outputs);
    return Object.fromEntries(stored.map(([name, each]) => [name, { secret: false, ...each }]));
  });
}

/** The value of one output, even if it is secret. */
export function output(name: string, options: DeployedOptions): Promise<unknown> {
  return withSession(options, async (session) => {
    const answer = await readOutput(session, {
      type: 'output',
      stack: session.stack,
      namespace: session.namespace,
      name,
    });
    return 'value' in answer ? answer.value : undefined;
  });
}
