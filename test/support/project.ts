import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, ROOT } from './files.js';

/** A strict TypeScript project in which this package is installed, under its own name or another. */
export function projectWith(files, { as = 'kubelathe', ...options } = {}) {
  const compilerOptions = { strict: true, noEmit: true, module: 'nodenext', target: 'es2022', types: [], ...options };
  const folder = folderWith({ 'package.json': { type: 'module' }, 'tsconfig.json': { compilerOptions }, ...files });
  mkdirSync(join(folder, 'node_modules'), { recursive: true });
  symlinkSync(ROOT, join(folder, 'node_modules', as));
  symlinkSync(join(ROOT, 'node_modules/@types'), join(folder, 'node_modules/@types'));
  return folder;
}
