import { expect, test } from 'vitest';
import { stageAt } from './back-off.js';

test.each([
  ['image-pull-error', [0, 10, 30, 70, 150, 310, 610, 910]],
  ['crash-loop', [0, 0, 10, 30, 70, 150, 310, 610]],
  ['config-error', [0, 10, 20, 30]],
])('%s is attempted at %j seconds', (act, seconds) => {
  for (const [times, second] of seconds.entries()) {
    expect(stageAt({ act, times }, second * 1000)).toMatchObject({ isOver: true, failures: times });
    expect(stageAt({ act, times }, Math.max(second * 1000 - 1, 0)).isOver).toBe(second === 0);
  }
});

test('a failed pull shows its error, then the back-off', () => {
  expect([0, 5000, 10_000].map((elapsed) => stageAt({ act: 'registry-down' }, elapsed))).toEqual([
    { failures: 1, isOver: false, isFresh: true, until: 2000 },
    { failures: 1, isOver: false, isFresh: false, until: 10_000 },
    { failures: 2, isOver: false, isFresh: true, until: 12_000 },
  ]);
});
