import { expect, onTestFinished, test, vi } from 'vitest';
import { Progress } from './progress.js';

vi.mock('../terminal.js', async (original) => ({ ...(await original()), isInteractive: () => true }));

test('an object that is still awaited stays on screen when one of another API group and the same name is ready', () => {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers().restoreAllMocks());
  const progress = new Progress();
  const gadget = (group) => ({ apiVersion: `${group}/v1`, kind: 'Gadget', name: 'g' });
  progress.show({ type: 'object', phase: 'waiting', object: gadget('a.io'), message: 'starting' });
  progress.show({ type: 'object', phase: 'ready', object: gadget('b.io') });
  vi.runOnlyPendingTimers();
  expect(write.mock.calls.join()).toContain('Gadget g: starting');
});
