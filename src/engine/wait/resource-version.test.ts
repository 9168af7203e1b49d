import { expect, test } from 'vitest';
import { isAtLeast } from './resource-version.js';

test.each([
  ['10', '9', true],
  ['9', '10', false],
  ['7', '7', true],
  ['9007199254740992', '9007199254740993', false],
  ['a1', 'a1', true],
  ['b', 'a', undefined],
  ['', '1', undefined],
])('resourceVersion %j is at least %j: %s', (version, other, expected) => {
  expect(isAtLeast(version, other)).toBe(expected);
});
