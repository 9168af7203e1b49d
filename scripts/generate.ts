/** Writes src/generated, the API modules that the package ships, from the catalog. */

import { rmSync } from 'node:fs';
import { packageFile } from '../src/base/installation.js';
import { emitModel, relativeImport } from '../src/codegen/emit.js';
import { writeOutput } from '../src/codegen/output.js';
import { Catalog } from '../src/schema/catalog.js';
import { everyKind } from '../src/schema/releases.js';
import { emitFilledTable } from './filled-table.js';
import { addHoverText } from './hover-text.js';
import { emitPulumiModules } from './pulumi-modules.js';

const catalog = new Catalog();
const model = everyKind(catalog);
addHoverText(model);

for (const output of [packageFile('src', 'generated'), packageFile('src', 'pulumi', 'generated'), packageFile('dist')])
  rmSync(output, { recursive: true, force: true });
writeOutput(packageFile('src', 'generated'), [
  ...emitModel(model, { kindModule: (from) => relativeImport(`generated/${from}`, 'objects/kind') }),
  { path: 'filled.ts', contents: emitFilledTable(catalog, model) },
]);
writeOutput(packageFile('src', 'pulumi', 'generated'), emitPulumiModules(model));
