import type { AddressInfo } from 'node:net';
import type { Page } from 'playwright-core';

interface Visit {
  playwright: string;
  browser: string;
  /** The app's own server. If empty, the folder is served and `entry` is opened. */
  origin: string;
  entry: string;
  screenshot: string;
}

/** What a visit prints, one JSON object a line, as it happens: a page may hang at any point. */
export type Sighting =
  | { type: 'stage'; stage: 'loading' | 'playing' | 'done' }
  | { type: 'error'; name: string; message: string; where: string }
  | { type: 'missing' | 'remote'; url: string };

/** Runs in the box, by `scriptCommand`: serves the working folder on the loopback and uses the page in Chromium. */
export async function visit(load: NodeJS.Require, options: Visit): Promise<void> {
  const fs: typeof import('node:fs') = load('node:fs');
  const path: typeof import('node:path') = load('node:path');
  const http: typeof import('node:http') = load('node:http');
  const { chromium }: typeof import('playwright-core') = load(options.playwright);
  // Chromium sniffs the other types, but insists on these.
  const types: Record<string, string> = {
    '.html': 'text/html; charset=utf-8',
    '.css': 'text/css',
    '.js': 'text/javascript; charset=utf-8',
    '.mjs': 'text/javascript; charset=utf-8',
    '.json': 'application/json',
    '.svg': 'image/svg+xml',
    '.wasm': 'application/wasm',
  };
  let { origin } = options;
  const tell = (sighting: Sighting): void => console.log(JSON.stringify(sighting).replaceAll(`${origin}/`, ''));

  const server = http.createServer((request, response) => {
    const { unescape: decode }: typeof import('node:querystring') = load('node:querystring');
    const name = path.posix.normalize(decode((request.url ?? '/').split('?')[0] ?? '/')).slice(1);
    const file = [name, path.join(name, 'index.html')].find((one) => fs.existsSync(one) && fs.statSync(one).isFile());
    // The browser asks for the icon by itself, and a form's target belongs to a back end.
    const expected = name === 'favicon.ico' || request.method !== 'GET';
    if (!file && !expected) tell({ type: 'missing', url: name || 'index.html' });
    const type = types[path.extname(file ?? '')];
    response.writeHead(file ? 200 : 404, type ? { 'content-type': type } : {}).end(file ? fs.readFileSync(file) : '');
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  origin ||= `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const browser = await chromium.launch({ executablePath: options.browser, args: ['--disable-quic'] });
  const context = await browser.newContext({ viewport: { width: 1024, height: 768 } });
  await context.route(
    (url) => url.origin !== origin,
    (route) => {
      if (['script', 'fetch', 'xhr'].includes(route.request().resourceType()))
        tell({ type: 'remote', url: route.request().url() });
      return route.abort();
    },
  );
  const page = await context.newPage();
  page.on('response', (response) => {
    if (!options.origin) return;
    const [status, url, type] = [response.status(), response.url(), response.request().resourceType()];
    if (status >= 500) tell({ type: 'error', name: 'server-error', message: `${url} answered ${status}`, where: '' });
    else if (
      status === 404 &&
      (/^(?:script|stylesheet|image)$/.test(type) || url === `${origin}/`) &&
      !url.endsWith('favicon.ico')
    )
      tell({ type: 'missing', url: url === `${origin}/` ? '/' : url });
  });
  page.on('dialog', (dialog) => dialog.accept('1').catch(() => {}));
  // Unlike Playwright's own event, this one says where a syntax error is.
  const debug = await context.newCDPSession(page);
  debug.on('Runtime.exceptionThrown', ({ exceptionDetails: { exception, text, url, lineNumber } }) => {
    const message = exception?.description ?? `${text} ${exception?.value ?? ''}`;
    const where = url?.startsWith(origin) ? `${url}:${lineNumber + 1}` : '';
    tell({ type: 'error', name: exception?.className ?? 'Error', message, where });
  });
  await debug.send('Runtime.enable');
  page.on('console', (entry) => {
    if (entry.type() !== 'error' || entry.text().startsWith('Failed to load resource')) return;
    const { url, lineNumber } = entry.location();
    const where = url.startsWith(origin) ? `${url}:${lineNumber + 1}` : '';
    tell({ type: 'error', name: 'console-error', message: `console.error: ${entry.text()}`, where });
  });

  /** A control that is covered, disabled or gone by now is skipped. */
  async function play(on: Page): Promise<void> {
    const skip = (): void => {};
    const visible = async (selector: string, most: number) =>
      (await on.locator(selector).filter({ visible: true }).all()).slice(0, most);
    const samples: Record<string, string> = {
      email: 'a@example.com',
      date: '2030-01-15',
      time: '12:00',
      url: 'http://example.com',
    };
    for (const field of await visible(
      'input:not([type=submit], [type=button], [type=checkbox], [type=radio]), textarea',
      8,
    )) {
      const type = await field.getAttribute('type', { timeout: 1000 }).catch(skip);
      await field.fill(samples[type ?? ''] ?? '1', { timeout: 1000 }).catch(skip);
    }
    const controls =
      'button, canvas, [onclick], [role=button], [type=submit], [type=button], [type=checkbox], [type=radio]';
    for (const control of await visible(controls, 12)) await control.click({ timeout: 1000, force: true }).catch(skip);
    await on.mouse.click(512, 300);
    for (const key of ['ArrowUp', 'ArrowLeft', 'ArrowDown', 'ArrowRight', 'Space', 'Enter', 'a', '1']) {
      await on.keyboard.press(key, { delay: 30 });
    }
    await on.waitForTimeout(300);
  }

  tell({ type: 'stage', stage: 'loading' });
  const first = options.origin ? '' : options.entry.split('/').map(encodeURIComponent).join('/');
  await page.goto(`${origin}/${first}`, { timeout: 15_000 });
  await page.waitForTimeout(300);
  await page.screenshot({ path: options.screenshot, timeout: 15_000 });
  const links: string[] = await page.evaluate('[...document.links].map((link) => link.href.split("#")[0])');
  const others = [...new Set(links)].filter((link) => link.startsWith(`${origin}/`) && link !== page.url());
  tell({ type: 'stage', stage: 'playing' });
  await play(page);
  // A link may be a download, which is no page.
  for (const link of others.slice(0, 8)) await page.goto(link, { timeout: 5000 }).catch(() => {});
  tell({ type: 'stage', stage: 'done' });
  await browser.close();
  process.exit(0);
}
