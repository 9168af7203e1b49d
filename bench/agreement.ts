import { runTests } from './measure.js';

/** The differential test at full size, with a new seed unless KUBELATHE_SEED gives one. */
export function benchAgreement(): Promise<void> {
  return runTests('test/differential', {
    KUBELATHE_MUTANTS: '25000',
    KUBELATHE_SEED: process.env.KUBELATHE_SEED ?? String(Date.now() % 1e9),
  });
}
