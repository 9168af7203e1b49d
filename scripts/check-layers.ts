/** Fails if a folder of src/ imports from its own row or a later one. docs/architecture.md says what each is for. */

import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { packageFile } from '../src/base/installation.js';

const ROWS = [
  ['objects'],
  ['network', 'generated'],
  ['schema', 'cel', 'client', 'binaries'],
  ['codegen', 'check', 'compare', 'program'],
  ['engine', 'sandbox', 'convert', 'sources'],
  ['pulumi'],
  ['cli', 'testing', 'index.ts', 'kind.ts'],
];

const source = packageFile('src');
const folderOf = (file: string): string => file.split(sep)[0] ?? '';
const rowOf = (folder: string): number => ROWS.findIndex((row) => row.includes(folder));

const problems: string[] = [];
for (const file of readdirSync(source, { recursive: true, encoding: 'utf8' })) {
  if (!file.endsWith('.ts') || file.endsWith('.test.ts')) continue;
  const from = folderOf(file);
  const text = readFileSync(join(source, file), 'utf8');
  if (rowOf(from) < 0) problems.push(`${file}: ${from} is in no layer`);
  if (from !== 'cli' && /\bconsole\.\w+\(|process\.(?:stdout|stderr|exit\()/.test(text))
    problems.push(`${file}: only cli prints or exits`);
  for (const [, specifier = ''] of text.matchAll(/(?:from |import ?\(?)'(\.[^']*)'/g)) {
    const to = folderOf(join(dirname(file), specifier));
    if (to !== from && (rowOf(to) < 0 || rowOf(to) >= rowOf(from)))
      problems.push(`${file}: ${from} may not import from ${to}`);
  }
}
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
