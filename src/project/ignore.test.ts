import { expect, test } from 'vitest';
import { ignoredIn } from './ignore.js';

test('the deepest rule decides, and caches need none', () => {
  const files = new Map(Object.entries({ '.gitignore': '*.log\ndist/\n', 'web/.gitignore': '!kept.log\n/local\n' }));
  const ignored = ['a.log', 'web/dist/a.js', 'web/local', 'pkg/__pycache__/a.pyc'];
  expect([...ignoredIn(files, [...ignored, 'web/kept.log', 'local', 'src/target/a.rs'])]).toEqual(ignored);
});
