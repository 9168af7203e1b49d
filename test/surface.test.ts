import { expect, test } from 'vitest';
import {
  brokenSignatures,
  difference,
  readSignatures,
  readSurface,
  recordedSignatures,
  recordedSurface,
} from '../scripts/surface.js';

test('all that users could name is still there, and what is new is recorded', () => {
  const [recorded, current] = [recordedSurface(), readSurface()];
  expect(difference(recorded, current), 'these are gone').toEqual([]);
  expect(difference(current, recorded), 'if these are here to stay, run `npm run record`').toEqual([]);
});

test('a lost flag, and a lost command, count as differences', () => {
  expect(difference({ up: '--atomic --yes', init: '' }, { up: '--yes' })).toEqual(['up: --atomic', 'init: ']);
});

test('no signature has changed in a way that breaks a program, and what is new is recorded', () => {
  const recorded = recordedSignatures();
  expect(brokenSignatures(recorded), 'these break programs').toEqual([]);
  expect(readSignatures(), 'if these are here to stay, run `npm run record`').toEqual(recorded);
});
