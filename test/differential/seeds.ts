import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../src/base/installation.js';
import { readDocuments } from '../../src/yaml/documents.js';

/** A valid object of every common kind. */
export function readSeeds() {
  const folder = packageFile('test/differential/seeds');
  return readdirSync(folder).flatMap((name) =>
    readDocuments(readFileSync(join(folder, name), 'utf8'), name).map(({ value }) => value),
  );
}
