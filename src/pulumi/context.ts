/** What a running Pulumi program has to go by, and where its resources are gathered. */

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
  /** The text of each secret met so far. */
  secrets: Set<string>;
  /** Whether a provider's objects are those of this evaluation. */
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

/** Makes work part of the program, which ends only when all of it has. */
export function contribute(work: Promise<unknown>): void {
  work.catch(() => {});
  frame().work.push(work);
}

/** Runs code, and gathers the objects of every resource that it makes, however late. */
export function gather<T>(
  of: Evaluation,
  isLate: boolean,
  run: () => Promise<T>,
): Promise<{ result: T; objects: unknown[] }> {
  const work: Promise<unknown>[] = [];
  return frames.run({ evaluation: of, work, isLate }, async () => {
    const result = await run();
    const objects: unknown[] = [];
    // A survey renders no manifest or chart, so work that needs one may fail. Any work may still make a provider.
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
