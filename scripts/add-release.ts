/**
 * Adds a Kubernetes release to the catalog, or replaces one: `npm run catalog -- 1.38 FOLDER...`. The folders are
 * checkouts of kubernetes/api, apimachinery, apiextensions-apiserver and kube-aggregator, in any order.
 */

import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseRelease } from '../src/formats/release.js';
import { Catalog, type Release } from '../src/schema/catalog.js';
import { builtInModule } from '../src/schema/go/known-types.js';
import { readGo } from '../src/schema/go/read.js';
import { applyCorrections } from './corrections.js';
import { writeRelease } from './write-catalog.js';

const MODULES = ['k8s.io/api', 'k8s.io/apiextensions-apiserver', 'k8s.io/apimachinery', 'k8s.io/kube-aggregator'];
const PACKAGES =
  /^(?:api\/\w+\/v\d\w*|apimachinery\/(?:apis\/meta\/v1|api\/resource|runtime|types|util\/intstr|version|watch))$/;

const [version = '', ...folders] = process.argv.slice(2);
const name = parseRelease(version);

/** The release's tag if the checkout is at it, and its commit otherwise. */
function revisionOf(folder: string): string {
  const git = (...args: string[]): string[] => execFileSync('git', args, { cwd: folder, encoding: 'utf8' }).split('\n');
  const tag = new RegExp(String.raw`^v0\.${name.slice(2)}\.\d+$`);
  return git('tag', '--points-at', 'HEAD').find((each) => tag.test(each)) ?? git('rev-parse', 'HEAD')[0] ?? '';
}

const revisions = new Map(
  folders.map((folder) => [
    /^module (\S+)/m.exec(readFileSync(join(folder, 'go.mod'), 'utf8'))?.[1],
    revisionOf(folder),
  ]),
);
const sources = Object.fromEntries(MODULES.map((module) => [module, revisions.get(module) ?? '']));
if (Object.values(sources).includes('')) throw new Error(`give a folder for each of ${MODULES.join(', ')}`);
const release: Release = {
  name,
  ...(!Object.values(sources).every((revision) => revision.startsWith('v')) && { prerelease: true }),
  sources,
};

const model = readGo(folders, {
  env: process.env,
  select: (importPath) => PACKAGES.test(builtInModule(importPath) ?? ''),
  onSkip: (error) => console.error(`Left out, as no kind needs it: ${error.message}`),
});
applyCorrections(model, name);
writeRelease(new Catalog(), release, model);
