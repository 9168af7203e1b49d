import { readConfig } from '../program/config.js';
import { type FrontOptions, loadParts } from '../program/load.js';
import type { ContextOptions, Program } from '../program/program.js';
import type { ProgramFlags } from './flags.js';
import { note } from './terminal.js';
import type { OfflineOptions } from '../program/offline.js';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { KubelatheError } from '../objects/errors.js';
import { packageFile } from '../objects/installation.js';
import { isPulumiProject } from '../program/inputs.js';

export function loadInputs(
  inputs: readonly string[],
  { fromPulumi, ...options }: FrontOptions & { fromPulumi?: string | undefined } = {},
): Promise<Program> {
  if (fromPulumi !== undefined && !isPulumiProject(inputs[0] ?? '.'))
    throw new KubelatheError('usage', '--from-pulumi needs a folder that has a Pulumi.yaml');
  const pulumi = async (folder: string): Promise<Program> => {
    // Not the copy in this bundle: the program must meet the same classes as its loader.
    const layer = (await import(
      pathToFileURL(packageFile('dist', 'pulumi', 'project.js')).href
    )) as typeof import('../pulumi/project.js');
    return layer.loadProject(folder, fromPulumi && resolve(fromPulumi));
  };
  return loadParts(inputs.length > 0 ? inputs : ['.'], {
    ...options,
    pulumi,
    onNote: (message) => note(message, 'dim'),
  });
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
