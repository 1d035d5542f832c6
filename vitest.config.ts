import { defineConfig } from 'vitest/config';

const slow = ['{src,test}/**/*.slow.test.ts'];

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'fast',
          include: ['{src,test,web}/**/*.test.ts'],
          exclude: slow,
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
      { test: { name: 'slow', include: slow, testTimeout: 900_000, hookTimeout: 900_000 } },
    ],
  },
});
