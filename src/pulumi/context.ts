/** The state of one run of a Pulumi program, and the collection of its resources. */

import { AsyncLocalStorage } from 'node:async_hooks';
import { KubelatheError } from '../base/errors.js';
import type { LoadContext } from '../program/load-context.js';
import type { Connection } from '../program/program.js';
import type { Takeover } from './takeover.js';

export interface ConfigValue {
  text: string;
  secret: boolean;
}

export interface Evaluation {
  project: string;
  stack: string;
  loadContext: LoadContext;
  /** By `<namespace>:<key>`. A secret is decrypted when it is asked for. */
  config: Map<string, () => ConfigValue>;
  takeover: Takeover;
  /** The value of each secret that the program has used so far. */
  secrets: Set<string>;
  /** Whether this evaluation deploys the objects of a provider's connection. */
  includes(connection: Connection): boolean;
  /** Set while the program is only run to learn which providers it has. */
  survey?: Promise<Connection>[];
}

interface Frame {
  evaluation: Evaluation;
  work: Promise<unknown>[];
  /** Set inside a callback that waited for the cluster. */
  isLate: boolean;
}

const frames = new AsyncLocalStorage<Frame>();

export function frame(): Frame {
  const current = frames.getStore();
  if (current) return current;
  throw new KubelatheError('usage', 'this is a Pulumi program', {
    hint: 'Run kubelathe on the folder that has its Pulumi.yaml.',
  });
}

export function evaluation(): Evaluation {
  return frame().evaluation;
}

export function noteSecret(text: string): void {
  frames.getStore()?.evaluation.secrets.add(text);
}

/** Adds asynchronous work to the program. The evaluation ends only when all such work has finished. */
export function contribute(work: Promise<unknown>): void {
  work.catch(() => {});
  frame().work.push(work);
}

/** Runs code, and collects the objects of every resource that it creates, even asynchronously. */
export function gather<T>(
  of: Evaluation,
  isLate: boolean,
  run: () => Promise<T>,
): Promise<{ result: T; objects: unknown[] }> {
  const work: Promise<unknown>[] = [];
  return frames.run({ evaluation: of, work, isLate }, async () => {
    const result = await run();
    const objects: unknown[] = [];
    // A survey for providers renders no manifest or chart, so some work may fail. The remaining work may still create a provider.
    for (const each of work) objects.push(await (of.survey ? each.catch(() => {}) : each));
    return { result, objects };
  });
}

export function unsupported(what: string, hint?: string): KubelatheError {
  return new KubelatheError('unsupported', `${what} is not supported`, { hint });
}

export function warn(message: string): void {
  evaluation().loadContext.report?.('warning', message);
}
