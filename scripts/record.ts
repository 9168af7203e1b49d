/** Writes the command reference, and adds what is new to the record of the public surface. It never takes anything out. */

import { writeFileSync } from 'node:fs';
import { commandReference, REFERENCE_FILE } from './command-reference.js';
import {
  brokenSignatures,
  difference,
  readSignatures,
  readSurface,
  recordedSignatures,
  recordedSurface,
  SIGNATURES_FILE,
  SURFACE_FILE,
} from './surface.js';

writeFileSync(REFERENCE_FILE, commandReference());

const surface = readSurface();
const gone = [...difference(recordedSurface(), surface), ...brokenSignatures(recordedSignatures())];
if (gone.length > 0) {
  console.error(['Programs may rely on these, which are gone or have changed:', ...gone].join('\n  '));
  process.exitCode = 1;
} else {
  writeFileSync(SURFACE_FILE, `${JSON.stringify(surface, undefined, 2)}\n`);
  writeFileSync(SIGNATURES_FILE, `${JSON.stringify(readSignatures(), undefined, 2)}\n`);
}
