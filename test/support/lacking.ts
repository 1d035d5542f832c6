import { spawnSync } from 'node:child_process';
import which from 'which';
import { findBrowser } from '../../src/toolchains/web/browser.js';

// Conditions for `skipIf`, for what only root can install.

/** In CI nothing is skipped: a missing program fails the test. */
export function skipsFor(missing: string[]): boolean {
  if (missing.length === 0 || process.env.CI === 'true') return false;
  console.warn(`Skipping the tests that need ${missing.join(', ')}.`);
  return true;
}

export const lacksDisplay = (): boolean =>
  skipsFor(['Xvfb', 'xdotool'].filter((name) => !which.sync(name, { nothrow: true })));

export const lacksTk = (): boolean =>
  lacksDisplay() || skipsFor(spawnSync('python3', ['-c', 'import tkinter']).status === 0 ? [] : ['tkinter']);

export const lacksBrowser = async (): Promise<boolean> => skipsFor((await findBrowser()) ? [] : ['Chromium']);
