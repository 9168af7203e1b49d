import { toJson } from '../../base/json.js';
import { MASK } from '../../engine/model/results.js';
import { noSuchOutput, type Output, output, outputs } from '../../engine/operations/outputs.js';
import { forEachCluster } from '../clusters/clusters.js';
import type { ClusterFlags } from '../grammar/flags.js';
import { deployedOptions } from '../load/stack-options.js';
import { note, painterFor, printJson, printTable } from '../terminal/terminal.js';

export async function run(words: string[], flags: ClusterFlags): Promise<void> {
  // Tell a path from an output's name by its spelling, not by the disk, so that a folder named like an output does no harm.
  const name = words.find((word) => !/[/\\]|^\.|\.(?:[cm]?[jt]s|ya?ml|json)$/.test(word));
  const options = await deployedOptions(
    words.filter((word) => word !== name),
    flags,
  );
  const found = new Map<string, Output>();
  await forEachCluster(options, flags, async (target) => {
    for (const [key, stored] of Object.entries(await outputs(target)))
      found.set(key, key === name && stored.secret ? { ...stored, value: await output(key, target) } : stored);
  });
  if (name !== undefined) {
    if (!found.has(name)) throw noSuchOutput(options.stack, name, [...found.keys()]);
    const value = found.get(name)?.value;
    if (typeof value !== 'string' || flags.output === 'json') return printJson(value);
    const lines = process.stdout.isTTY ? value.split('\n').map((line) => painterFor(process.stdout)(line)) : [value];
    return void process.stdout.write(`${lines.join('\n')}\n`);
  }
  const all = [...found];
  if (flags.output === 'json')
    return printJson(Object.fromEntries(all.map(([key, { secret, value }]) => [key, secret ? MASK : value])));
  if (all.length === 0) return note('The stack has no outputs.');
  printTable(
    ['NAME', 'VALUE'],
    all.map(([key, { secret, value }]) => [key, secret ? MASK : typeof value === 'string' ? value : toJson(value)]),
  );
}
