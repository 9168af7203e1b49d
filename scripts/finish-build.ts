/** Replaces the compiled command line with a bundle of it. Loading its modules one by one would take a tenth of a second. */

import { chmodSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import { packageFile } from '../src/objects/installation.js';

rmSync(packageFile('dist', 'cli'), { recursive: true, force: true });
await build({
  entryPoints: [packageFile('src', 'cli', 'main.ts')],
  outdir: packageFile('dist', 'cli'),
  absWorkingDir: packageFile(),
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  packages: 'external',
});
chmodSync(packageFile('dist', 'cli', 'main.js'), 0o755);
