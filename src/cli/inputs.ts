import type { Declared } from '../program/collection.js';
import { readConfig } from '../program/config.js';
import { loadProgram, type Program } from '../program/load.js';
import type { ProgramFlags } from './flags.js';
import { note } from './terminal.js';

export function loadInputs(inputs: readonly string[]): Promise<Program> {
  return loadProgram(inputs.length > 0 ? inputs : ['.'], { onNote: (message) => note(message, 'dim') });
}

export function objectsOf(
  program: Program,
  flags: ProgramFlags,
  { stack, namespace }: { stack: string; namespace: string },
): Promise<Declared[]> {
  return program.objects({ stack, namespace, config: readConfig(flags.config ?? [], flags.set ?? []) });
}
