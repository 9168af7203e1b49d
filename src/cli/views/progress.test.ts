import { expect, onTestFinished, test, vi } from 'vitest';
import { Progress } from './progress.js';

vi.mock('../terminal/terminal.js', async (original) => ({ ...(await original()), isInteractive: () => true }));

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

test("a pod's problem and its log are printed in full, and stay when the object is ready", () => {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => void vi.restoreAllMocks());
  const progress = new Progress();
  const object = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' };
  progress.show({ type: 'object', phase: 'waiting', object, message: '0 of 1 pods available' });
  progress.show({ type: 'object', phase: 'waiting', object, message: 'CrashLoopBackOff', details: ['no database'] });
  progress.show({ type: 'object', phase: 'ready', object });
  progress.area.flush();
  expect(write.mock.calls.join()).toMatch(/Deployment web: CrashLoopBackOff\n.*no database.*\n.*ready/);
  expect(write.mock.calls.join()).not.toContain('0 of 1');
});
