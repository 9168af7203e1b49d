import { expect, test, vi } from 'vitest';
import { WorkQueue } from './work-queue.js';

/** A queue whose calls end only when the test ends them. */
function manualQueue() {
  const calls = [];
  const queue = new WorkQueue((key) => new Promise((resolve, reject) => calls.push({ key, resolve, reject })), 0);
  return { queue, calls, keys: () => calls.map(({ key }) => key).join('') };
}
const flush = () => new Promise(setImmediate);

test('keys run concurrently, and a key that is added during its call runs once more, afterwards', async () => {
  const { queue, calls, keys } = manualQueue();
  for (const key of 'abaa') queue.add(key);
  expect(keys()).toBe('ab');
  for (const { resolve } of calls) resolve('done');
  await flush();
  expect(keys()).toBe('aba');
  calls[2].resolve('done');
  await flush();
  expect(keys()).toBe('aba');
  queue.add('a');
  expect(keys()).toBe('abaa');
});

test.for([
  ['returns again', (call) => call.resolve('again')],
  ['throws', (call) => call.reject(new Error('conflict'))],
])('a call that %s is repeated', async ([, end]) => {
  const { queue, calls, keys } = manualQueue();
  queue.add('a');
  end(calls[0]);
  await vi.waitFor(() => expect(keys()).toBe('aa'), { timeout: 30_000 });
});
