import { runTests } from './measure.js';

/** The whole of the fault test, of which CI runs a sample. */
export function benchFaults(): Promise<void> {
  return runTests('test/faults', { KUBELATHE_FAULTS: 'all' });
}
