import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['src/**/*.test.ts', 'test/**/*.test.ts'],
    globalSetup: ['test/support/scratch-setup.ts', 'test/support/global-setup.ts'],
    testTimeout: 120_000,
    hookTimeout: 180_000,
    // Most tests wait on a cluster, so there is room for more of them than there are cores.
    maxWorkers: 3,
    expect: { poll: { timeout: 30_000, interval: 100 } },
  },
});
