import { KubelatheError } from '../../base/errors.js';
import { toJson } from '../../base/json.js';
import { MASK } from '../../engine/model/results.js';
import { type Output, output, outputs } from '../../engine/operations/outputs.js';
import { readAll } from '../../engine/workspace/verbs.js';
import { noSuchOutput } from '../../program/resolve/planned-output.js';
import type { ClusterFlags } from '../grammar/flags.js';
import { deployedProgram, stackOptions } from '../load/stack-options.js';
import { note, painterFor, printJson, printTable } from '../terminal/terminal.js';

export async function run(words: string[], flags: ClusterFlags): Promise<void> {
  // Tell a path from an output's name by its spelling, not by the disk, so that a folder named like an output does no harm.
  const name = words.find((word) => !/[/\\]|^\.|\.(?:[cm]?[jt]s|ya?ml|json)$/.test(word));
  const program = await deployedProgram(
    words.filter((word) => word !== name),
    flags,
  );
  const { runs } = await readAll(program, stackOptions(flags), async (target) => {
    const stored = await outputs(target);
    const isAsked = name !== undefined && Object.hasOwn(stored, name) && stored[name]?.secret;
    return isAsked ? { ...stored, [name]: { secret: true, value: await output(name, target) } } : stored;
  });
  const [first] = runs;
  // The clusters of a Pulumi project each store a part of one stack's outputs.
  if (runs.length > 1 && !program?.project)
    throw new KubelatheError(
      'usage',
      `outputs are read from one stack in one environment, and this is ${runs.length}`,
      {
        hint: 'Choose it with --only and --env.',
      },
    );
  if (first && !first.found) throw new KubelatheError('no-such-stack', `${first.target.name} is not deployed`);
  const found = new Map<string, Output>(runs.flatMap((each) => Object.entries(each.found ?? {})));
  if (name !== undefined) {
    if (!found.has(name)) throw noSuchOutput(first?.target.stack, name, [...found.keys()]);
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
