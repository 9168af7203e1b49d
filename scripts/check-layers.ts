/** Fails if a source file breaks a rule of layers.ts. Tests may import anything. */

import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { packageFile } from '../src/base/installation.js';
import { layerProblems } from './layers.js';

const files = globSync('**/*.ts', { cwd: packageFile('src'), ignore: '**/*.test.ts' }).toSorted();
const problems = layerProblems(new Map(files.map((file) => [file, readFileSync(packageFile('src', file), 'utf8')])));
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
