/**
 * Replaces the compiled command line with one CommonJS file. As ES modules, the same code takes a tenth of a second
 * longer to start. What is imported lazily still runs lazily.
 */

import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import { packageFile } from '../src/objects/installation.js';

/** What nearly every command needs. The CommonJS build of js-yaml is a third slower than the one that this takes in. */
const BUNDLED = ['commander', 'js-yaml'];

const read = (...path: string[]): string => readFileSync(packageFile(...path), 'utf8');
const { dependencies } = JSON.parse(read('package.json')) as { dependencies: object };
const outfile = packageFile('dist', 'cli', 'main.cjs');
rmSync(packageFile('dist', 'cli'), { recursive: true, force: true });
await build({
  entryPoints: [packageFile('src', 'cli', 'main.ts')],
  outfile,
  absWorkingDir: packageFile(),
  bundle: true,
  format: 'cjs',
  platform: 'node',
  target: 'node20',
  external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  footer: { js: BUNDLED.map((name) => `/* ${name}: ${read('node_modules', name, 'LICENSE')} */`).join('\n') },
  define: { 'import.meta.url': '__filename' },
});
chmodSync(outfile, 0o755);
