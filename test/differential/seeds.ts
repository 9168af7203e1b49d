import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readDocuments } from '../../src/objects/documents.js';
import { packageFile } from '../../src/objects/installation.js';

/** A valid object of every common kind. */
export function readSeeds() {
  const folder = packageFile('test/differential/seeds');
  return readdirSync(folder).flatMap((name) =>
    readDocuments(readFileSync(join(folder, name), 'utf8'), name).map(({ value }) => value),
  );
}
