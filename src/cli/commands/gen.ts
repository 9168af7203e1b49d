import { KubelatheError } from '../../base/errors.js';
import { count } from '../../base/text.js';
import { emitModel } from '../../codegen/emit.js';
import { hoistRecords } from '../../codegen/hoist.js';
import { compareOutput, writeOutput } from '../../codegen/output.js';
import type { GenFlags } from '../grammar/flags.js';
import { readModel } from '../load/models.js';
import { painterFor, printJson, writeLines } from '../terminal/terminal.js';

export async function run(flags: GenFlags): Promise<void> {
  const { model, shipped, label } = await readModel(flags);
  const files = emitModel(hoistRecords(model), { shipped });
  const staleness = (flags.check ? compareOutput : writeOutput)(flags.out, files);
  const differences = (['added', 'changed', 'removed'] as const).flatMap((change) =>
    staleness[change].map((path) => ({ change, path })),
  );
  if (flags.output === 'json') printJson({ files: files.map(({ path }) => path), ...staleness });
  if (flags.check && differences.length > 0) {
    const problems = { added: 'is missing', changed: 'is out of date', removed: 'is left over' };
    throw new KubelatheError('stale-output', `the generated files in ${flags.out} are stale`, {
      details: differences.map(({ change, path }) => `${path} ${problems[change]}`),
      hint: 'Run the same command without --check.',
    });
  }
  if (flags.output === 'json') return;
  const paint = painterFor(process.stdout);
  writeLines(process.stdout, [
    ...differences.map(({ change, path }) => paint(`${change.padEnd(7)} ${path}`, 'dim')),
    paint(
      `${count(files.length, 'module')} for ${label} in ${flags.out}${differences.length > 0 ? '' : ', all up to date'}.`,
    ),
  ]);
}
