import { expect, test } from 'vitest';
import { pageSettings } from './browser.js';

const storing = "localStorage.setItem('best', '8');";

test.each([
  ['stores nothing', 'let best = 8;', false],
  ['stores', storing, true],
  ['stores, and fetches a file', `${storing} fetch('words.json');`, false],
  ['stores, and names a path from the root', `${storing} image.src = '/logo.png';`, false],
])('a page that %s is served to its tests only if that hides no fault', (_how, script, isServed) => {
  const files = new Map([
    ['index.html', '<script src="app.js"></script>'],
    ['app.js', script],
  ]);
  expect(pageSettings(files).includes('webServer')).toBe(isServed);
});
