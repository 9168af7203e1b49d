import { expect, onTestFinished, test, vi } from 'vitest';
import { describeUnverified, FirstStatusWaits } from './first-status.js';

test('dependants share one time, which runs only while one of them is held up', async () => {
  vi.useFakeTimers({ now: 0 });
  onTestFinished(() => void vi.useRealTimers());
  const waits = new FirstStatusWaits();
  const holdUp = async (...keys) => {
    const ends = Promise.all(keys.map(async (key) => [await waits.outlastsBudget(key), Date.now()]));
    await vi.advanceTimersByTimeAsync(10_000);
    return ends;
  };
  void waits.track('answered', new Promise((resolve) => setTimeout(resolve, 2000)));
  for (const key of ['a', 'b', 'c']) void waits.track(key, new Promise(() => {}));
  expect(await holdUp('untracked', 'answered')).toEqual([
    [false, 0],
    [false, 2000],
  ]);
  expect(await holdUp('a', 'b')).toEqual([
    [true, 13_000],
    [true, 13_000],
  ]);
  expect(await holdUp('c', 'answered')).toEqual([
    [true, 20_000],
    [false, 20_000],
  ]);
});

test('many unverified objects make one line', () => {
  const objects = ['a', 'b', 'c', 'd', 'e'].map((name) => ({ apiVersion: 'a.test/v1', kind: 'A', name }));
  expect(describeUnverified(objects)).toMatch(/: A a, A b, A c and 2 more\.$/);
});
