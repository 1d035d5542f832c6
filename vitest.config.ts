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
          maxWorkers: '100%',
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
      // These start browsers, servers, compilers and models, so they run afterwards.
      {
        test: {
          name: 'slow',
          include: slow,
          maxWorkers: '100%',
          sequence: { groupOrder: 1 },
          testTimeout: 900_000,
          hookTimeout: 900_000,
        },
      },
    ],
  },
});
