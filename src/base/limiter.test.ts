import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { limiter } from './limiter.js';

test('tasks that wait for later ones all end, and no more than the limit work at once', async () => {
  const limit = limiter(2);
  let [working, most] = [0, 0];
  const work = async () => {
    most = Math.max(most, ++working);
    await nextTurn();
    working--;
  };
  const tasks = Array.from({ length: 6 }, (_, index) =>
    limit(async () => {
      await work();
      const later = index < 5 ? await limit.outside(tasks[index + 1]) : 0;
      await work();
      return later + 1;
    }),
  );
  expect([await Promise.all(tasks), most]).toEqual([[6, 5, 4, 3, 2, 1], 2]);
});
