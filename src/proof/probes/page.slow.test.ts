import { PNG } from 'pngjs';
import { expect, it, onTestFinished, vi } from 'vitest';
import { lacksBrowser } from '../../../test/support/lacking.js';
import { probe } from '../../../test/support/probe.js';

const page = (script: string, more = ''): Record<string, string> => ({
  'index.html': `<!doctype html><body style="background:#ff8000"><h1>Counter é</h1><input><button>Add</button>${more}
<script type="module" src="js/app.js"></script>`,
  'js/app.js': `const button = document.querySelector('button');\n${script}`,
});

const withBrowser = it.skipIf(await lacksBrowser());

withBrowser('passes a working page, with a screenshot', async () => {
  const result = await probe('page', page('button.onclick = () => { localStorage.n = prompt("n?"); };'));
  expect(result).toMatchObject({ status: 'pass' });
  expect([...PNG.sync.read(result.png ?? Buffer.alloc(0)).data.subarray(0, 3)]).toEqual([255, 128, 0]);
});

withBrowser.each([
  ['has a syntax error', 'let = = 1;', 'SyntaxError', 'On loading'],
  ['throws on a click', 'button.onclick = () => count++;', 'ReferenceError', 'After a few keys'],
  ['rejects on a key', 'onkeydown = async () => null.x;', 'TypeError', 'After a few keys'],
  ['logs an error', 'console.error("broken");', 'console-error', 'broken'],
])('fails a page that %s', async (_name, script, errorType, detail) => {
  expect(await probe('page', page(script))).toMatchObject({
    status: 'fail',
    errorType,
    detail: expect.stringContaining(detail),
    locations: [{ path: 'js/app.js', line: 2 }],
  });
});

withBrowser('names missing files and pages', async () => {
  const result = await probe('page', page('', '<img src="my logo.png"><a href="about.html">About</a>'));
  expect(result).toMatchObject({
    errorType: 'missing-file',
    detail: expect.stringMatching(/about\.html.*\n.*my logo\.png/),
  });
});

withBrowser('fails a page that hangs', async () => {
  const result = await probe('page', page('for (const end = Date.now() + 60000; Date.now() < end; );'));
  expect(result).toMatchObject({ status: 'fail', errorType: 'timeout' });
});

withBrowser('does not blame a page for a script from another origin', async () => {
  const result = await probe('page', page('new Chart();', '<script src="http://localhost:8099/chart.js"></script>'));
  expect(result).toMatchObject({ status: 'not-run', detail: expect.stringContaining('chart.js') });
});

it('is not run without a browser', async () => {
  vi.stubEnv('CHROME_PATH', '/nonexistent');
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await probe('page', page(''))).toMatchObject({
    status: 'not-run',
    detail: expect.stringContaining('install chromium'),
  });
});
