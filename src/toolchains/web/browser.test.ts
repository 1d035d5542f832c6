import { expect, test } from 'vitest';
import { pageSettings } from './browser.js';
import { web } from './index.js';

const storing = "localStorage.setItem('best', '8');";
const pageWith = (script: string) =>
  new Map([
    ['index.html', '<script src="app.js"></script>'],
    ['app.js', script],
  ]);

test.each([
  ['stores nothing', 'let best = 8;', false],
  ['stores', storing, true],
  ['stores, and names a path from the root', `${storing} image.src = '/logo.png';`, false],
])('a page that %s is served to its tests only if that hides no fault', (_how, script, isServed) => {
  expect(pageSettings(pageWith(script)).includes('webServer')).toBe(isServed);
});

test.each([
  ["fetch('words.json'); // See https://example.com", true],
  ["const list = 'words.json'; fetch(list);", true],
  ["new XMLHttpRequest().open('GET', 'words.json');", true],
  ['new Worker("solver.js");', true],
  ["const svg = 'http://www.w3.org/2000/svg'; fetch(list);", true],
  ["/** @type {import('./types').Todo[]} */", false],
  ["fetch('https://example.com/words.json');", false],
  ["const api = 'https://example.com'; fetch(api + '/words');", false],
])('a page with %s needs a server, for its user and its tests alike: %s', (script, isServed) => {
  const files = pageWith(script);
  expect(web.commands(files, 'index.html', []).run?.includes('http.server')).toBe(isServed);
  expect(pageSettings(files).includes('webServer')).toBe(isServed);
  expect(web.guide.ofProject?.(files, true)?.tests?.includes('file: URL')).toBe(isServed);
});
