import { expect, test } from 'vitest';

import { hasAnswer } from './custom-health.js';

const unanswered = { type: 'Accepted', status: 'Unknown', reason: 'Pending' };

test.each([
  [undefined, false],
  [null, false],
  [{}, false],
  [{ observedGeneration: -1 }, false],
  [{ observedGeneration: 0, conditions: [], phase: '', atProvider: {} }, false],
  [{ conditions: [{ ...unanswered, lastTransitionTime: '1970-01-01T00:00:00Z' }] }, false],
  [{ conditions: [{ ...unanswered, lastTransitionTime: '2025-03-01T10:00:00Z' }] }, true],
  [{ observedGeneration: 1 }, true],
  [{ observedGeneration: '7c9d5f' }, true],
  [{ observedGeneration: -1, phase: 'Pending' }, true],
  [{ ready: false }, true],
  [{ replicas: 0 }, true],
  [{ atProvider: { id: 'a' } }, true],
])('the status %j is the answer of a controller: %s', (status, expected) => {
  expect(hasAnswer({ status })).toBe(expected);
});
