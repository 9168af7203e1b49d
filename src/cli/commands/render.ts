import { writeYaml } from '../../objects/yaml/write.js';
import type { ProgramFlags } from '../flags.js';
import { loadInputs, objectsOf } from '../inputs.js';
import { printJson } from '../terminal.js';

export async function run(inputs: string[], flags: ProgramFlags & { output: 'yaml' | 'json' }): Promise<void> {
  const program = await loadInputs(inputs);
  const context = {
    stack: flags.stack ?? program.name ?? '',
    namespace: flags.namespace ?? program.namespace ?? 'default',
  };
  const items = (await objectsOf(program, flags, context)).map(({ manifest }) => manifest);
  if (flags.output === 'json') printJson({ apiVersion: 'v1', kind: 'List', items });
  else process.stdout.write(writeYaml(items));
}
