import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { packageFile } from '../src/objects/installation.js';

/** The whole of the fault test, of which CI runs a sample. */
export async function benchFaults(): Promise<void> {
  const args = [packageFile('node_modules/vitest/vitest.mjs'), 'run', 'test/faults', '--reporter=dot'];
  const child = spawn(process.execPath, args, {
    cwd: packageFile(),
    env: { ...process.env, KUBELATHE_FAULTS: 'all' },
    stdio: 'inherit',
  });
  await once(child, 'close');
  if (child.exitCode !== 0) throw new Error('some runs did not converge');
}
