/** Writes src/generated, the API modules that the package ships, from the catalog. */

import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { emitModel, relativeImport } from '../src/codegen/emit.js';
import { packageFile } from '../src/objects/installation.js';
import { Catalog } from '../src/schema/catalog.js';
import { addHoverText } from './hover-text.js';

const catalog = new Catalog();
const model = catalog.model(catalog.releases.at(-1) ?? '');
addHoverText(model);

const folder = packageFile('src', 'generated');
for (const output of [folder, packageFile('dist')]) rmSync(output, { recursive: true, force: true });
for (const { path, contents } of emitModel(model, {
  kindModule: (from) => relativeImport(`generated/${from}`, 'objects/kind'),
})) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), contents);
}
