import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { strFromU8, unzipSync } from 'fflate';
import type { Browser, Page } from 'playwright-core';
import { afterAll, test as anyTest, beforeAll, expect, onTestFinished } from 'vitest';
import { lacksBrowser } from '../../../test/support/lacking.js';
import { launchBrowser, press, startStudio, state, tab, visitIn } from '../../../test/support/studio.js';
import { file, team } from '../../../test/support/team.js';

const test = anyTest.skipIf(await lacksBrowser());
const ended = ['passed', 'unproven'];

let browser: Browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser.close());

async function opened(crew: ReturnType<typeof team>): Promise<Page> {
  const page = await visitIn(browser, (await startStudio(crew.options())).url);
  await page.locator('.run-row').click();
  return page;
}

test('a program grows over two requests, is downloaded whole, and has a turn undone', async () => {
  const main = (...lines: string[]) =>
    file('main.py', ['from words import hello', 'print(hello)', ...lines].join('\n'));
  const crew = team(
    {
      '.': ({ prompt }) =>
        prompt.includes('Also sing')
          ? main('print("bye")', 'print("la")')
          : prompt.includes('Also say bye')
            ? main('print("bye")')
            : main() + file('words.py', 'hello = "hello"'),
    },
    { strength: 'weak' },
  );
  await crew.build('main.py prints hello, which words.py holds.', { settings: { chain: 'single' } });
  const page = await opened(crew);
  const box = page.getByLabel('The next request');
  await box.fill('Also say bye in main.py.');
  await page.reload();
  const notes = { name: 'notes.txt', mimeType: 'text/plain', buffer: Buffer.from('In lower case.') };
  await page.locator('input[type=file]').setInputFiles(notes);
  await press(page, 'Send');
  await state(page, ended, 2);
  expect(crew.calls.at(-1)?.prompt).toContain('In lower case.');
  await box.fill('Also sing in main.py.');
  await box.press('Control+Enter');
  await state(page, ended, 3);
  await tab(page, 'Changes');
  expect(await page.locator('.added code').first().innerText()).toBe('print("la")');

  const downloaded = async (button: string) => {
    const [download] = await Promise.all([page.waitForEvent('download'), press(page, button)]);
    const zipped = Object.entries(unzipSync(readFileSync(await download.path())));
    return Object.fromEntries(zipped.map(([path, bytes]) => [path.split('/')[1], strFromU8(bytes)]));
  };
  expect(await downloaded('Download')).toMatchObject({
    'main.py': crew.read('main.py'),
    'words.py': 'hello = "hello"\n',
  });
  expect(crew.read('main.py')).toMatch(/bye.*la/s);

  await page.getByRole('button', { name: 'Undo' }).last().click();
  await state(page, 'undone', 3);
  expect(crew.read('main.py')).toMatch(/"bye"\)\n$/);
  writeFileSync(join(crew.cwd, 'out/words.py'), 'hello = "hi"\n');
  expect(await downloaded('Download')).toMatchObject({ 'main.py': crew.read('main.py'), 'words.py': 'hello = "hi"\n' });
  await page.getByRole('link', { name: /Turn 1/ }).click();
  expect((await downloaded('Download turn 1'))['main.py']).toMatch(/print\(hello\)\n$/);
  await page.getByRole('link', { name: 'Projects' }).click();
  expect(await page.locator('.run-row').innerText()).toMatch(/^(Passed|Unproven).*out.*prints hello.*3 turns/s);
});

test('a server runs in the frame with its session and a WebSocket, and reaches no other origin', async () => {
  let reached = 0;
  const other = createServer((_request, response) => response.end(String(++reached)));
  await once(other.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void other.close());
  const elsewhere = `http://127.0.0.1:${(other.address() as AddressInfo).port}/`;
  const server = `const http = require('node:http');
const form = \`<form method="post"><button>Sign in</button></form><img src="${elsewhere}"><a href="${elsewhere}">Away</a>
<script>fetch('${elsewhere}').catch(() => document.body.append('Refused'));
new WebSocket('ws://' + location.host).onmessage = ({ data }) => (document.title = data)</script>\`;
http.createServer((request, response) => {
  if (request.method === 'POST') return response.writeHead(303, { location: '/', 'set-cookie': 'user=ada; SameSite=Lax' }).end();
  response.writeHead(200, { 'content-type': 'text/html', 'x-frame-options': 'DENY' }).end((request.headers.cookie ?? '') + form);
}).on('upgrade', ({ headers }, socket) => {
  const key = require('node:crypto').createHash('sha1').update(headers['sec-websocket-key'] + '258EAFA5-E914-47DA-95CA-C5AB0DC85B11');
  const lines = ['HTTP/1.1 101 OK', 'Upgrade: websocket', 'Connection: Upgrade', 'Sec-WebSocket-Accept: ' + key.digest('base64')];
  socket.on('error', () => {}).write(lines.join('\\r\\n') + '\\r\\n\\r\\n\\x81\\x06pushed', 'latin1');
}).listen(3000);`;
  const crew = team({ '.': file('server.js', server) });
  await crew.build('A Node web server in server.js with a sign-in form.', { settings: { chain: 'single' } });
  const page = await opened(crew);
  await press(page, 'Run the app');
  const app = page.frameLocator('iframe');
  await app.getByRole('button', { name: 'Sign in' }).click();
  await app.getByText(/user=ada.*Refused/s).waitFor();
  await expect.poll(() => page.frames()[1]?.title(), { timeout: 30_000 }).toBe('pushed');
  const address = new URL((await page.locator('iframe').getAttribute('src')) ?? '');
  expect(address.hostname).toMatch(/^[0-9a-f]{40}\.localhost$/);
  await Promise.all([
    page.waitForEvent('console', (said) => said.text().includes('frame-src')),
    app.getByText('Away').click(),
  ]);
  expect(reached).toBe(0);

  const statusAt = async (host: string) =>
    (await page.request.get(`http://127.0.0.1:${address.port}/`, { headers: { host } })).status();
  expect([await statusAt(address.host), await statusAt(`guess.localhost:${address.port}`)]).toEqual([200, 403]);
  await press(page, 'Close the app');
  await expect.poll(() => statusAt(address.host), { timeout: 30_000 }).toBe(403);
});

test('a page runs in the frame with its modules, and its storage outlasts a reload', async () => {
  const html = '<!doctype html><title>Count</title><button>0</button><script type="module" src="/count.js"></script>';
  const script =
    "const button = document.querySelector('button');\nbutton.textContent = localStorage.getItem('n') ?? '0';\nbutton.onclick = () => {\n  localStorage.setItem('n', 'kept in ' + document.compatMode);\n  location.reload();\n};";
  const crew = team({ '.': file('index.html', html) + file('count.js', script) });
  await crew.build('A web page, index.html with count.js, whose button counts.', { settings: { chain: 'single' } });
  const page = await opened(crew);
  await press(page, 'Run the app');
  const button = page.frameLocator('iframe').getByRole('button');
  await expect
    .poll(() => button.click().then(() => button.innerText()), { timeout: 90_000 })
    .toBe('kept in CSS1Compat');
});

test('the proof names the fault that a test caught, and a button answers an open question', async () => {
  const crew = team({ '.': file('main.py', 'import sys\nprint(int(sys.argv[1]) * 2)') }, { strength: 'weak' });
  const requirement = 'main.py doubles its argument.\n\n    $ python main.py 2\n    4';
  const { report } = await crew.build(requirement, { settings: { challengeTime: '2m' } });
  const calls = crew.calls.length;
  const { input, answers } = report!.questions![0]!;
  const page = await opened(crew);
  expect(await page.locator('.caught').first().innerText()).toMatch(/^Seen to fail on .+ main\.py:2$/);
  await page.getByRole('button', { name: 'as it is now' }).first().click();
  await state(page, ended, 2);
  await page.locator('.verdict', { hasText: 'kept as a test' }).waitFor();
  expect(crew.read('SPEC.md')).toContain(input);
  expect([answers[0].trim(), crew.calls.length]).toEqual([String(2 * Number(input.split(' ').at(-1))), calls]);
});
