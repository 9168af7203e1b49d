/** `npm run test:unit`: every test file that needs no cluster and no download. */

import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { defineConfig } from 'vitest/config';
import all from './vitest.config.js';

/** A test reaches a cluster or an installed program only through these helpers, or through what global-setup.ts provides. */
const NEEDS_MORE =
  /support\/(?:cluster|tools|packed|proxy|certificates)\.js|\binject\((?!'scratch')|\b(?:withTools|helm|kubectl)\(/;

export default defineConfig({
  test: {
    ...all.test,
    include: globSync(all.test?.include ?? []).filter((file) => !NEEDS_MORE.test(readFileSync(file, 'utf8'))),
    globalSetup: 'test/support/scratch-setup.ts',
  },
});
