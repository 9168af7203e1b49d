import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { canonicalJson } from '../src/base/json.js';
import { minorOf } from '../src/formats/release.js';
import type { Catalog, CatalogIndex, Release } from '../src/schema/catalog.js';
import type { Model } from '../src/schema/model.js';
import { type Timeline, toTimeline } from '../src/schema/timeline.js';

/** Adds a release to the catalog on disk, or replaces it. The other releases keep their facts. */
export function writeRelease(catalog: Catalog, release: Release, model: Model): void {
  const releases = [...catalog.index.releases.filter(({ name }) => name !== release.name), release].toSorted(
    (a, b) => minorOf(a.name) - minorOf(b.name),
  );
  const models = releases.map(({ name }) => [name, name === release.name ? model : catalog.model(name)] as const);
  const modules = [...new Set(models.flatMap(([, each]) => Object.keys(each)))].toSorted();
  for (const path of modules) {
    write(
      join(catalog.folder, `${path}.json`),
      format(toTimeline(models.map(([name, each]) => [name, each[path] ?? {}]))),
    );
  }
  write(join(catalog.folder, 'index.json'), JSON.stringify({ releases, modules } satisfies CatalogIndex, undefined, 2));
}

/** One fact a line, so that a new release reads as a small diff. */
function format(timeline: Timeline): string {
  const lines = Object.entries(timeline).map(([key, changes]) => `${JSON.stringify(key)}:${canonicalJson(changes)}`);
  return `{\n${lines.join(',\n')}\n}`;
}

function write(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, `${text}\n`);
}
