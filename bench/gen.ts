import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../src/base/installation.js';
import { growth, KUBELATHE, medians, saved, scratch } from './measure.js';
import type { Row } from './report.js';

export async function benchGen(): Promise<Row[]> {
  const corpus = process.env.KUBELATHE_CORPUS;
  if (!corpus) {
    console.error('Skipped, as KUBELATHE_CORPUS names no folder of real files');
    return [];
  }
  // Two releases of one CRD cannot be generated together, so a folder that is named for an old release is left out.
  const files = readdirSync(join(corpus, 'crds'))
    .filter((name) => !/-v\d/.test(name))
    .flatMap((name) => readdirSync(join(corpus, 'crds', name)).map((file) => join(corpus, 'crds', name, file)));
  const copies = Array.from({ length: 10 }, (_, copy) =>
    files.map((file, index) =>
      saved(`crd-${copy}-${index}.yaml`, readFileSync(file, 'utf8').replace(/^ {2}group: /gm, `$&copy${copy}.`)),
    ),
  );
  // js-yaml gives up early on a file that only kubectl's looser reading accepts. That shortens its time, not ours.
  const parse = `const { loadAll } = require(${JSON.stringify(packageFile('node_modules/js-yaml'))});
    for (const file of process.argv.slice(1)) try { loadAll(require('fs').readFileSync(file, 'utf8')); } catch {}`;
  const generate = (some: string[]): string[] => [
    'gen',
    '--out',
    join(scratch, `types-${some.length}`),
    ...some.flatMap((file) => ['--crd', file]),
  ];
  const [ours = 0, parser = 0] = await medians(
    [
      [...KUBELATHE, ...generate(files)],
      [process.execPath, '-e', parse, ...files],
    ],
    5,
  );
  return [
    {
      subject: `\`gen\` of ${files.length} files of CRDs`,
      ours,
      unit: 's',
      beside: ["twice js-yaml's time, plus 1 s", 2 * parser + 1],
      target: { atMost: 1 },
    },
    await growth('`gen`, ten copies of each', generate(files), generate(copies.flat())),
  ];
}
