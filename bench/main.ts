/** `npm run bench [-- NAME...]`: kubelathe beside its peers. Only ratios within one run mean anything. */

import { availableParallelism } from 'node:os';
import { benchAgreement } from './agreement.js';
import { benchCheck } from './check.js';
import { benchDeploy } from './deploy.js';
import { benchFaults } from './faults.js';
import { benchRender } from './render.js';
import { benchScale } from './scale.js';
import { benchGen, benchTypes } from './types.js';

const BENCHMARKS = new Map([
  ['types', benchTypes],
  ['gen', benchGen],
  ['render', benchRender],
  ['check', benchCheck],
  ['agreement', benchAgreement],
  ['deploy', benchDeploy],
  ['scale', benchScale],
  ['faults', benchFaults],
]);

const chosen = process.argv.length > 2 ? process.argv.slice(2) : [...BENCHMARKS.keys()];
console.log(`Node.js ${process.version}, ${availableParallelism()} cores`);
for (const name of chosen) {
  const benchmark = BENCHMARKS.get(name);
  if (!benchmark) throw new Error(`there is no benchmark "${name}"; choose from ${[...BENCHMARKS.keys()].join(', ')}`);
  await benchmark();
}
