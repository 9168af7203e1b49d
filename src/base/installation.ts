import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

/** The path of a file that ships in this package. As source, compiled or bundled, this module is two folders down. */
export function packageFile(...path: string[]): string {
  return join(import.meta.dirname, '..', '..', ...path);
}

/** The file behind one of this package's public module names, such as `kubelathe/api/apps/v1`. */
export function resolveOwnModule(specifier: string): string {
  return createRequire(packageFile('package.json')).resolve(specifier);
}

export function packageVersion(): string {
  return (JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as { version: string }).version;
}
