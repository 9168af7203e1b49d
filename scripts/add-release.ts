/** Adds a release to the catalog from what a real server of that release serves: `npm run catalog -- 1.34`. */

import { fetchOpenApi } from '../src/client/openapi.js';
import { parseRelease } from '../src/objects/release.js';
import { startSandbox } from '../src/sandbox/private.js';
import { Catalog } from '../src/schema/catalog.js';
import { readOpenApi } from '../src/schema/openapi.js';
import { writeRelease } from './write-catalog.js';

const name = parseRelease(process.argv[2] ?? '');
const apiServerArgs = ['--runtime-config=api/all=true', '--feature-gates=AllAlpha=true,AllBeta=true'];
const sandbox = await startSandbox({ kube: name, controllers: false, apiServerArgs, onProgress: console.error });
const model = readOpenApi(await fetchOpenApi(sandbox.client));
await sandbox.stop();
// The server publishes Go's zero values as defaults, which would make required fields look optional.
for (const { schema } of Object.values(model).flatMap((module) => Object.values(module))) {
  for (const field of Object.values((schema.type === 'object' && schema.fields) || {})) delete field.schema.default;
}
writeRelease(new Catalog(), { name, sources: { 'kube-apiserver': `v${sandbox.version}` } }, model);
