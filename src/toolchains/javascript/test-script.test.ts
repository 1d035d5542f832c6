import { expect, test } from 'vitest';
import { namedTests, withTests } from './test-script.js';

test('tests are named by a pattern, unless it would take in a file of another runner', () => {
  const tests = ['test/a.test.js', 'test/b.test.js', 'e2e/c.spec.js', 'my test.js'];
  const files = new Map([...tests, 'e2e/page.spec.js'].map((path) => [path, '']));
  expect(namedTests(tests, files)).toBe("test/*.test.js e2e/c.spec.js 'my test.js'");
});

test.each([
  ['node --test test/old.test.js', 'node --test test/old.test.js test/new.test.js'],
  ['tsc && npx tsx --test a.test.ts', 'tsc && npx tsx --test a.test.ts test/new.test.js'],
  ['playwright test', 'playwright test && node --test test/new.test.js'],
  ['node --test test/*.test.js', undefined],
  ['node --test', undefined],
  ['vitest run', undefined],
])('a new test joins the script %s', (script, expected) => {
  const files = new Map([
    ['package.json', JSON.stringify({ scripts: { test: script } })],
    ['test/new.test.js', "require('node:test')"],
  ]);
  expect(JSON.parse(withTests(files, ['test/new.test.js']).get('package.json') ?? '{}').scripts?.test).toBe(expected);
});
