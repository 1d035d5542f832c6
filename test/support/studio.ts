import '../../src/papers/index.js';
import { type Browser, chromium } from 'playwright-core';
import { onTestFinished } from 'vitest';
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
  const executablePath = await findBrowser();
  if (!executablePath) throw new Error('These tests need Chromium. Install it, or set CHROME_PATH.');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}
