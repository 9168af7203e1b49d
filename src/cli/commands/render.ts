import { nameOf } from '../../program/placements.js';
import { writeYaml } from '../../yaml/write.js';
import type { ProgramFlags } from '../grammar/flags.js';
import { loadInputs, offlineRuns } from '../load/inputs.js';
import { printable, printJson } from '../terminal/terminal.js';

export async function run(inputs: string[], flags: ProgramFlags & { output: 'yaml' | 'json' }): Promise<void> {
  const offline = offlineRuns(await loadInputs(inputs), flags, 'require');
  const runs = [];
  for (const placement of await offline.choose())
    runs.push({ name: nameOf(placement), ...(await offline.render(placement)) });
  if (flags.output === 'json')
    return printJson({ apiVersion: 'v1', kind: 'List', items: runs.flatMap(({ objects }) => objects) });
  const lead = (name: string): string => (offline.placements.isSingle ? '' : `# ${printable(name)}\n`);
  process.stdout.write(runs.map(({ name, objects }) => lead(name) + writeYaml(objects)).join('---\n'));
}
