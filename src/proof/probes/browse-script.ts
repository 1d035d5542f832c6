import type { Page } from 'playwright-core';
import type { BrowserAction, Visit } from '../../core/tools.js';

interface Errand extends Visit {
  url: string;
  playwright: string;
  browser: string;
  screenshot: string;
  /** The origin at which the working folder's own files are served. */
  folder: string;
}

/** Runs in the box, by `scriptCommand`: uses a page as a role asks, and prints what came of it. */
export async function errand(load: NodeJS.Require, options: Errand): Promise<void> {
  const fs: typeof import('node:fs') = load('node:fs');
  const { chromium }: typeof import('playwright-core') = load(options.playwright);
  const { screenshot, folder } = options;
  const storage = `${process.env.HOME}/.browser-storage.json`;
  const browser = await chromium.launch({ executablePath: options.browser, args: ['--disable-quic'] });
  const context = await browser.newContext({
    viewport: { width: options.width ?? 1024, height: 768 },
    storageState: fs.existsSync(storage) ? storage : undefined,
  });
  await context.route(`${folder}/**`, (route) => {
    const name = `.${decodeURIComponent(new URL(route.request().url()).pathname).replace(/\/$/, '/index.html')}`;
    return route.fulfill(fs.existsSync(name) ? { path: name } : { status: 404 });
  });
  const page = await context.newPage();
  page.setDefaultTimeout(8000);
  page.setDefaultNavigationTimeout(60_000);
  const heard = new Set<string>();
  page.on(
    'console',
    (entry) => entry.text().startsWith('Failed to load') || heard.add(`${entry.type()}: ${entry.text()}`),
  );
  page.on('pageerror', (error) => heard.add(`uncaught: ${error.stack?.split('\n', 2).join(' ') ?? error}`));
  page.on('requestfailed', (request) => {
    const why = request.failure()?.errorText;
    // A page calls off what it no longer needs, as when it moves on.
    if (why !== 'net::ERR_ABORTED') heard.add(`no answer (${why}): ${request.method()} ${request.url()}`);
  });
  const requests: string[] = [];
  page.on('response', (reply) => {
    const [request, { location }] = [reply.request(), reply.headers()];
    const isAsked = ['document', 'fetch', 'xhr'].includes(request.resourceType());
    if (isAsked && !reply.url().startsWith(folder))
      requests.push(`${request.method()} ${reply.url()}: ${reply.status()}${location ? ` to ${location}` : ''}`);
    if (reply.status() >= 400 && !reply.url().endsWith('/favicon.ico')) heard.add(`${reply.status()}: ${reply.url()}`);
  });
  page.on('dialog', (dialog) => {
    heard.add(`${dialog.type()}, accepted: ${dialog.message()}`);
    return dialog.accept().catch(() => {});
  });

  async function pointOf(on: Page, target: string): Promise<[number, number]> {
    const [, x, y] = /^(\d+), ?(\d+)$/.exec(target) ?? [];
    const area = x ? null : await on.locator(target).boundingBox();
    return area ? [area.x + area.width / 2, area.y + area.height / 2] : [Number(x), Number(y)];
  }

  async function perform(on: Page, { do: verb, target = '', value = '' }: BrowserAction): Promise<unknown> {
    const element = on.locator(target || 'body');
    if (verb === 'click')
      return /^\d+, ?\d+$/.test(target) ? on.mouse.click(...(await pointOf(on, target))) : element.click();
    if (verb === 'fill') return element.fill(value);
    if (verb === 'select') return element.selectOption(value);
    if (verb === 'press') return target && value ? element.press(value) : on.keyboard.press(value || target);
    if (verb === 'hold') return on.keyboard.press(target, { delay: Number(value) || 200 });
    if (verb === 'wait')
      return target ? element.first().waitFor() : on.waitForTimeout(Math.min(Number(value) || 500, 20_000));
    if (verb === 'goto') return on.goto(new URL(value || target, on.url()).href);
    if (verb === 'evaluate') return console.log(`The script gave ${JSON.stringify(await on.evaluate(value))}`);
    const [from, to] = [await pointOf(on, target), await pointOf(on, value)];
    await on.mouse.move(...from);
    await on.mouse.down();
    // Drag libraries wait for the pointer to travel.
    await on.mouse.move(...to, { steps: 12 });
    return on.mouse.up();
  }

  let doing = `Opening ${options.url}`;
  try {
    await page.goto(options.url);
    for (const [at, action] of options.actions.entries()) {
      doing = `Action ${at + 1} (${action.do})`;
      await perform(page, action);
    }
  } catch (error) {
    console.log(`${doing} failed: ${String(error).split('\n', 4).join('\n')}`);
    process.exitCode = 1;
  }
  await page.waitForLoadState('networkidle', { timeout: 2000 }).catch(() => {});
  await page.screenshot({ path: screenshot });
  console.log(`${page.url()} "${await page.title()}"\n${await page.locator('body').ariaSnapshot()}`);
  if (requests.length > 0) console.log(`Requests:\n${requests.slice(-30).join('\n')}`);
  console.log(heard.size > 0 ? `Console:\n${[...heard].slice(0, 30).join('\n')}` : 'The console is empty.');
  await context.storageState({ path: storage, indexedDB: true });
  await browser.close();
}
