import { writeYaml } from '../../objects/yaml/write.js';
import { renderOffline } from '../../program/offline.js';
import { describeReference, type Sources } from '../../program/resolve.js';
import type { ProgramFlags } from '../flags.js';
import { contextOptions, loadInputs } from '../inputs.js';
import { printJson } from '../terminal.js';

const NO_CLUSTER: Sources = {
  secrets: 'require',
  live: (target, path) => Promise.resolve({ reason: `only the cluster knows ${describeReference(target, path)}` }),
  output: ({ stack, name }) =>
    Promise.resolve({ reason: `only the cluster knows the output ${name} of the stack ${stack}` }),
};

export async function run(inputs: string[], flags: ProgramFlags & { output: 'yaml' | 'json' }): Promise<void> {
  const { objects } = await renderOffline(await loadInputs(inputs), contextOptions(flags), NO_CLUSTER);
  if (flags.output === 'json') printJson({ apiVersion: 'v1', kind: 'List', items: objects });
  else process.stdout.write(writeYaml(objects));
}
