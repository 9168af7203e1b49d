import { groupOf } from '../objects/identity.js';
import type { KindReference } from '../objects/kind.js';
import type { Fields, KubeObject, UntypedObject } from '../objects/object.js';
import { type ContextOptions, programOf, type ProgramSource } from '../program/program.js';
import { describeReference, partOf } from '../program/resolve/answers.js';
import { renderOffline } from '../program/resolve/offline.js';

export interface RenderOptions extends ContextOptions {
  /** Stand-ins for what `live()` and `.get()` read: objects with a kind, a name, and just the fields that are read. */
  live?: readonly (KubeObject | UntypedObject)[];
  /** Stand-ins for the outputs of other stacks, by stack and name. */
  outputs?: Readonly<Record<string, Fields>>;
  /** What stands in for every secret. By default, `(secret)`. No real one is read. */
  secret?: string;
}

export interface Rendering {
  objects: UntypedObject[];
  outputs: Fields;
  /** The one object of a kind and name, with its type. Throws if there is none. */
  get<T extends KubeObject = UntypedObject>(kind: KindReference<T>, name: string): T;
}

/** A program's objects with no cluster. A reference that has no stand-in becomes text, such as `(spec.clusterIP of Service web)`. */
export async function render(program: ProgramSource, options: RenderOptions = {}): Promise<Rendering> {
  const { live = [], outputs = {}, secret = '(secret)' } = options;
  const rendered = await renderOffline(programOf(program), options, {
    secrets: { standIn: secret },
    output: ({ stack, name }) => Promise.resolve({ value: outputs[stack]?.[name] ?? `(output ${name} of ${stack})` }),
    live(target, path) {
      const standIn = live.find(
        ({ apiVersion, kind, metadata }) =>
          kind === target.kind &&
          // A stand-in with no `apiVersion` matches its kind in any API group.
          (!apiVersion || groupOf({ apiVersion, kind }) === groupOf(target)) &&
          metadata?.name === target.name &&
          (metadata.namespace ?? target.namespace) === (target.namespace ?? metadata.namespace),
      );
      return Promise.resolve({ value: partOf(standIn, path) ?? `(${describeReference(target, path)})` });
    },
  });
  return {
    ...rendered,
    get({ apiVersion, kind }, name) {
      const found = rendered.objects.filter(
        (object) => object.apiVersion === apiVersion && object.kind === kind && object.metadata.name === name,
      );
      if (found.length !== 1)
        throw new Error(`the program has ${found.length} objects of the kind ${kind} named ${name}`);
      return found[0] as never;
    },
  };
}
