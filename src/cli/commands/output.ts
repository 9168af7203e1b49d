import { output, outputs } from '../../engine/outputs.js';
import { MASK } from '../../engine/secrets.js';
import { toJson } from '../../objects/json.js';
import type { ClusterFlags } from '../flags.js';
import { deployedOptions } from '../target.js';
import { note, painterFor, printJson, printTable } from '../terminal.js';

export async function run(words: string[], flags: ClusterFlags): Promise<void> {
  // A path is told from a name by its form, so that a folder that happens to be there changes nothing.
  const name = words.find((word) => !/[/\\]|^\.|\.(?:[cm]?[jt]s|ya?ml|json)$/.test(word));
  const options = await deployedOptions(
    words.filter((word) => word !== name),
    flags,
  );
  if (name !== undefined) {
    const value = await output(name, options);
    if (typeof value !== 'string' || flags.output === 'json') return printJson(value);
    const lines = process.stdout.isTTY ? value.split('\n').map((line) => painterFor(process.stdout)(line)) : [value];
    return void process.stdout.write(`${lines.join('\n')}\n`);
  }
  const all = Object.entries(await outputs(options));
  if (flags.output === 'json')
    return printJson(Object.fromEntries(all.map(([key, { secret, value }]) => [key, secret ? MASK : value])));
  if (all.length === 0) return note('The stack has no outputs.');
  printTable(
    ['NAME', 'VALUE'],
    all.map(([key, { secret, value }]) => [key, secret ? MASK : typeof value === 'string' ? value : toJson(value)]),
  );
}
