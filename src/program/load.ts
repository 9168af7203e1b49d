import { KubelatheError } from '../objects/errors.js';
import { formatLocation } from '../objects/location.js';
import { type Declared, distinct } from './collection.js';
import { RunningProgram } from './evaluate.js';
import { exportedObjects } from './exports.js';
import { findInputs, type Input, readTextFile, readTextStream } from './inputs.js';
import { readManifests } from './manifests.js';
import { isStack, type ProgramContext, type Stack } from './stack.js';

export interface LoadOptions {
  /** What the input `-` reads. */
  stdin?: AsyncIterable<Uint8Array> | undefined;
  /** Hears of files in a folder that were skipped. */
  onNote?: ((message: string) => void) | undefined;
}

/** Loaded inputs. A program's name and namespace are known before its objects, because they go into its context. */
export interface Program {
  name: string | undefined;
  namespace: string | undefined;
  objects(context: ProgramContext): Promise<Declared[]>;
}

interface Part {
  stack?: Stack;
  objects(context: ProgramContext): Declared[] | Promise<Declared[]>;
}

/** Loads programs and manifests. This runs the programs' code, in this process and with its rights. */
export async function loadProgram(paths: readonly string[], options: LoadOptions = {}): Promise<Program> {
  const parts: Part[] = [];
  for (const input of findInputs(paths))
    parts.push(await (input.type === 'program' ? loadCode(input.file) : loadManifests(input, options)));
  const stacks = parts.flatMap((part) => part.stack ?? []);
  if (stacks.length > 1) {
    throw new KubelatheError('usage', `the inputs hold several stacks: ${stacks.map(({ name }) => name).join(', ')}`, {
      hint: 'Run the command once for each.',
    });
  }
  return {
    name: stacks[0]?.name,
    namespace: stacks[0]?.namespace,
    async objects(context) {
      const lists: Declared[][] = [];
      for (const part of parts) lists.push(await part.objects(context));
      const objects = distinct(lists.flat());
      if (objects.length > 0) return objects;
      throw new KubelatheError(
        'empty-program',
        `there is no object in ${paths.map((path) => (path === '-' ? 'stdin' : path)).join(', ')}`,
        {
          hint: 'An empty input never empties a stack. To remove one, use `kubelathe down`.',
        },
      );
    },
  };
}

async function loadCode(file: string): Promise<Part> {
  const { bundleProgram } = await import('./bundle.js');
  const program = new RunningProgram(file, await bundleProgram(file));
  const exported = await program.defaultExport();
  if (exported === undefined || isEmptyObject(exported)) {
    throw new KubelatheError('empty-program', 'the program exports nothing', {
      location: { file },
      hint: 'End it with `export default [...]`, listing its objects.',
    });
  }
  const stack = isStack(exported) ? exported : undefined;
  return { stack, objects: (context) => exportedObjects(program, stack ? stack.objects : exported, context) };
}

/** What CommonJS exports when it exports nothing. */
function isEmptyObject(value: unknown): boolean {
  return (
    value !== null && Object.getPrototypeOf(value) === Object.prototype && Object.keys(value as object).length === 0
  );
}

async function loadManifests(input: Input, { stdin, onNote }: LoadOptions): Promise<Part> {
  const { file } = input;
  const text = input.type === 'stdin' ? await readTextStream(stdin ?? process.stdin, file) : readTextFile(file);
  const skip = (): void => onNote?.(`skipped ${formatLocation({ file })}: it is not a Kubernetes manifest`);
  const objects = readManifests(text, file, input.type === 'manifest' && input.found ? skip : undefined);
  return { objects: () => objects };
}
