import { NO_CLUSTER } from '../../program/resolve/answers.js';
import { renderOffline } from '../../program/resolve/offline.js';
import { writeYaml } from '../../yaml/write.js';
import type { ProgramFlags } from '../grammar/flags.js';
import { loadInputs, offlineOptions } from '../load/inputs.js';
import { printJson } from '../terminal/terminal.js';

export async function run(inputs: string[], flags: ProgramFlags & { output: 'yaml' | 'json' }): Promise<void> {
  const { objects } = await renderOffline(await loadInputs(inputs), offlineOptions(flags), {
    ...NO_CLUSTER,
    secrets: 'require',
  });
  if (flags.output === 'json') printJson({ apiVersion: 'v1', kind: 'List', items: objects });
  else process.stdout.write(writeYaml(objects));
}
