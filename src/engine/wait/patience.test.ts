import { expect, test } from 'vitest';
import { isExhausted, recordObservation } from './patience.js';

/**
 * The first second of a run at which a problem is exhausted. `failures` has the second of each failed attempt, and
 * `changes` that of each change by the run. The pod is `age` seconds old when the run starts.
 */
function givesUpAt({ cause, failures = [], changes = [0], age = 0, isRunning = (_second) => false }) {
  let history;
  for (let second = 1; second <= 600; second++) {
    const change = changes.findLast((each) => each <= second);
    const seen = {
      cause: typeof cause === 'function' ? cause(second) : cause,
      failures: failures.filter((each) => each <= second).length,
      createdAt: -age * 1000,
      isRunning: isRunning(second),
    };
    const now = second * 1000;
    history = recordObservation(history, seen, { now, runStartedAt: 0, lastChangeAt: change && change * 1000 });
    if (isExhausted(history, now)) return second;
  }
  return 'never';
}

const PULLS = [0, 10, 30, 70, 150, 310];
const RESTARTS = [0, 10, 30, 70, 150, 310];
const earlier = (seconds, age) => ({ age, failures: seconds.map((second) => second - age) });

test.each([
  ['an image name that cannot be parsed', 1, { cause: 'invalid-image' }],
  ['a registry that is down, a quota, no node', 'never', { cause: 'transient', failures: PULLS }],
  ['a back-off of unknown cause', 'never', { cause: 'pull-back-off' }],
  ['a denied pull', 10, { cause: 'denied-pull', failures: PULLS }],
  ['a denied pull, with no events', 27, { cause: 'denied-pull' }],
  ['a denied pull, then a bare back-off', 27, { cause: (second) => (second < 5 ? 'denied-pull' : 'pull-back-off') }],
  ['a denied pull, then an outage', 'never', { cause: (second) => (second < 10 ? 'denied-pull' : 'transient') }],
  ['a denied pull, and a pull secret at 5 s', 10, { cause: 'denied-pull', failures: PULLS, changes: [0, 5] }],
  ['a denied pull, and a pull secret at 9 s', 30, { cause: 'denied-pull', failures: PULLS, changes: [0, 9] }],
  ['a denied pull with no events, and a pull secret at 20 s', 69, { cause: 'denied-pull', changes: [0, 20] }],
  ['an old denied pull, and no change', 1, { cause: 'denied-pull', ...earlier(PULLS, 100), changes: [] }],
  ['an old denied pull, and a change', 50, { cause: 'denied-pull', ...earlier(PULLS, 100) }],
  ['a crash loop', 30, { cause: 'crash', failures: RESTARTS }],
  ['a crash loop, and a database at 25 s', 30, { cause: 'crash', failures: RESTARTS, changes: [0, 25] }],
  ['a crash loop, and a database at 29 s', 70, { cause: 'crash', failures: RESTARTS, changes: [0, 29] }],
  [
    'a third restart that runs',
    'never',
    { cause: 'crash', failures: [0, 10, 30], isRunning: (second) => second >= 30 },
  ],
  ['a crash with no further restart', 45, { cause: 'crash', failures: [0, 10] }],
  ['an old crash loop, and no change', 1, { cause: 'crash', ...earlier(RESTARTS, 160), changes: [] }],
  ['an old crash loop, and a change', 150, { cause: 'crash', ...earlier(RESTARTS, 160) }],
  ['a missing object', 21, { cause: 'missing-object' }],
  ['a missing object, and a change at 15 s', 37, { cause: 'missing-object', changes: [0, 15] }],
  ['a missing mounted key', 21, { cause: 'missing-mounted-key', failures: [0, 1, 3, 7] }],
  ['an old missing mounted key, and a change', 100, { cause: 'missing-mounted-key', ...earlier([0, 400], 300) }],
])('%s: gives up at %s', (_, expected, story) => {
  expect(givesUpAt(story)).toBe(expected);
});
