import { realpath } from 'node:fs/promises';
import which from 'which';

const browsers = [
  ...['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'microsoft-edge'],
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
];

/** Passes over a snap, which cannot run in the sandbox. */
export async function findBrowser(env: NodeJS.ProcessEnv = process.env): Promise<string | null> {
  for (const name of env.CHROME_PATH ? [env.CHROME_PATH] : browsers) {
    const found = await which(name, { path: env.PATH, nothrow: true });
    if (found && !found.startsWith('/snap/')) return realpath(found);
  }
  return null;
}
