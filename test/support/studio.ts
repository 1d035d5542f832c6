import '../../src/papers/index.js';
import { type Browser, chromium, type Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { type Address, serveStudio } from '../../src/apps/studio/server.js';
import type { RunOptions } from '../../src/run/start/options.js';
import { findBrowser } from '../../src/toolchains/web/browser.js';

export interface TestStudio extends Address {
  /** A request under /api with the token: a POST if there is a body. */
  api(path: string, body?: unknown, headers?: Record<string, string>): Promise<Response>;
  close(): Promise<void>;
}

/** A studio in this process, closed when the test ends. */
export async function startStudio(options: RunOptions): Promise<TestStudio> {
  const closing = new AbortController();
  let served: Promise<void> | undefined;
  const address = await new Promise<Address>((onListening, reject) => {
    served = serveStudio({ ...options, signal: closing.signal, onListening }).catch(reject);
  });
  const close = async (): Promise<void> => {
    closing.abort();
    await served;
  };
  onTestFinished(close);
  return {
    ...address,
    close,
    api: (path, body, headers) =>
      fetch(`${address.origin}/api${path}`, {
        headers: { Authorization: `Bearer ${address.token}`, ...headers },
        ...(body !== undefined && { method: 'POST', body: typeof body === 'string' ? body : JSON.stringify(body) }),
      }),
  };
}

export async function launchBrowser(): Promise<Browser> {
  // The studio is used in a whole browser, not in the headless shell that checks prefer.
  const executablePath = (await findBrowser({ CHROME_PATH: 'chromium', ...process.env })) ?? (await findBrowser());
  if (!executablePath) throw new Error('These tests need Chromium. Install it, or set CHROME_PATH.');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

/** The test fails on any error in the page, and on any request of the page's own that leaves `url`'s origin. */
export async function visitIn(browser: Browser, url: string): Promise<Page> {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
  context.setDefaultTimeout(90_000);
  const page = await context.newPage();
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('request', (request) => {
    const own = request.frame() === page.mainFrame() && !request.url().startsWith('data:');
    if (own && new URL(request.url()).origin !== new URL(url).origin) faults.push(request.url());
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

export const press = (page: Page, name: string): Promise<void> =>
  page.getByRole('button', { name, exact: true }).click();
export const tab = (page: Page, name: string): Promise<void> => page.getByRole('tab', { name }).click();

/** Waits until that turn, by default the one that is shown in depth, is in one of these states. */
export async function state(page: Page, names: string | string[], turn?: number): Promise<void> {
  const which = turn ? `li:nth-child(${turn})` : 'li[aria-current]';
  const states = [names].flat().map((name) => `[data-state="${name}"]`);
  await page
    .locator(`.turns > ${which} :is(${states.join()})`)
    .waitFor()
    .catch(async () => expect.fail(`It is not ${names}:\n${await page.locator('.talk').innerText()}`));
}
