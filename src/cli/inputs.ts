import { readConfig } from '../program/config.js';
import { type CheckerOptions, loadParts } from '../program/load.js';
import type { ContextOptions, Program } from '../program/program.js';
import type { ProgramFlags } from './flags.js';
import { note } from './terminal.js';
import type { OfflineOptions } from '../program/offline.js';

export function loadInputs(inputs: readonly string[], options: CheckerOptions = {}): Promise<Program> {
  return loadParts(inputs.length > 0 ? inputs : ['.'], { ...options, onNote: (message) => note(message, 'dim') });
}

export function contextOptions({ stack, namespace, env, config = [], set = [] }: ProgramFlags): ContextOptions {
  return { stack, namespace, env, config: readConfig(config, set) };
}

export function offlineOptions(flags: ProgramFlags & { kube?: string }): OfflineOptions {
  return {
    ...contextOptions(flags),
    kube: flags.kube,
    report: (type, message) => (type === 'note' ? note(message, 'dim') : note(`warning: ${message}`, 'yellow')),
  };
}
