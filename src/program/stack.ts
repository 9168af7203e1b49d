import type { Fields, KubeObject } from '../objects/object.js';

/** What a program's function is called with. */
export interface ProgramContext<Config = Fields> {
  /** The stack's name. Empty under `render` if nothing names it. */
  stack: string;
  /** The namespace of objects that name none. */
  namespace: string;
  /** The values of `--config` and `--set`. */
  config: Config;
}

/** Objects, in any nesting of arrays and promises. `false`, `null` and `undefined` are skipped. */
export type Objects =
  | KubeObject
  | (KubeObject & Fields)
  | { toJSON(): unknown }
  | readonly Objects[]
  | PromiseLike<Objects>
  | false
  | null
  | undefined;

export interface StackDefinition {
  /** Identifies the stack within its namespace. `--stack` overrides it. */
  name: string;
  /** Holds the stack's state, and every object that names no namespace. `--namespace` overrides it. */
  namespace?: string;
  objects: Objects | ((context: ProgramContext) => Objects);
}

/** A named program: what a file exports by default. */
export interface Stack extends Readonly<StackDefinition> {}

const STACK = Symbol.for('kubelathe.stack');

/** Names a program, so that commands need no `--stack`. */
export function stack(definition: StackDefinition): Stack {
  return { ...definition, [STACK]: true } as Stack;
}

export function isStack(value: unknown): value is Stack {
  return typeof value === 'object' && value !== null && STACK in value;
}
