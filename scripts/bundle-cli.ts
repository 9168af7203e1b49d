/**
 * The command line as CommonJS, in pieces that load when a command needs them. As ES modules, the same code takes a
 * tenth of a second longer to start.
 */

import { chmodSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build, type Plugin, transform } from 'esbuild';
import { packageFile } from '../src/base/installation.js';

/** What nearly every command needs. The CommonJS build of js-yaml is a third slower than the one that this takes in. */
const BUNDLED = ['commander', 'js-yaml'];

const read = (...path: string[]): string => readFileSync(packageFile(...path), 'utf8');

/** commander loads `node:child_process` for a feature that is not used here, which is a tenth of the time of `--help`. */
const commanderStartsNothing: Plugin = {
  name: 'commander-starts-nothing',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      importer.includes('commander') ? { path, namespace: 'unused' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: 'module.exports = {};' }));
  },
};

export async function bundleCli(): Promise<void> {
  const { dependencies } = JSON.parse(read('package.json')) as { dependencies: object };
  const outdir = packageFile('dist', 'cli');
  // esbuild splits only ES modules, so each piece is turned into CommonJS afterwards.
  const { outputFiles } = await build({
    entryPoints: [packageFile('src', 'cli', 'main.ts')],
    outdir,
    outExtension: { '.js': '.cjs' },
    absWorkingDir: packageFile(),
    bundle: true,
    splitting: true,
    write: false,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
    define: { 'import.meta.url': '__filename', 'import.meta.dirname': '__dirname' },
    plugins: [commanderStartsNothing],
  });
  rmSync(outdir, { recursive: true, force: true });
  mkdirSync(outdir);
  for (const { path, text } of outputFiles) {
    const lazy = text.replace(/\bimport\(("\.\/[^"]+")\)/g, 'Promise.resolve().then(() => require($1))');
    const { code } = await transform(lazy, {
      format: 'cjs',
      minifyWhitespace: true,
      minifySyntax: true,
      lineLimit: 200,
    });
    writeFileSync(path, code);
  }
  chmodSync(packageFile('dist', 'cli', 'main.cjs'), 0o755);
  writeFileSync(
    packageFile('dist', 'cli', 'LICENSES.txt'),
    BUNDLED.map((name) => `${name}\n\n${read('node_modules', name, 'LICENSE')}`).join('\n'),
  );
}
