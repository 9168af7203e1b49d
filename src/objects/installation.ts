import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);

/** The file behind one of this package's public module names, such as `kubelathe/api/apps/v1`. */
export function resolveOwnModule(specifier: string): string {
  return require.resolve(specifier);
}

/** The path of a file that ships in this package. */
export function packageFile(...path: string[]): string {
  return join(dirname(resolveOwnModule('kubelathe/package.json')), ...path);
}

export function packageVersion(): string {
  return (require('kubelathe/package.json') as { version: string }).version;
}
