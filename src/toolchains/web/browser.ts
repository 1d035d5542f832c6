import { realpath } from 'node:fs/promises';
import { dirname } from 'node:path';
import which from 'which';
import type { Files } from '../../core/snapshot.js';
import { isTest } from '../javascript/paths.js';

const browsers = [
  // It opens no window of its own for each test, and so takes a third of the time.
  'chromium-headless-shell',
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

/** What a box must be able to read in order to start it. Debian's launcher stops without its settings folder. */
export const browserFiles = (browser: string): string[] => [
  /^.*?\.app(?=\/)/.exec(browser)?.[0] ?? dirname(browser),
  '/etc/chromium.d',
];

interface TestServer {
  command: string;
  port: number;
  /** It logs every request, which would bury what the tests print. */
  isChatty?: boolean;
}

/** Playwright's settings for a project whose pages `server` serves, or else for pages that open from the folder. */
export function playwrightSettings(server?: TestServer, root = '.'): string {
  const where = server
    ? `  webServer: { command: '${server.command}', ${root === '.' ? '' : `cwd: '${root}', `}port: ${server.port}, env: { PORT: '${server.port}' }, timeout: 480_000, reuseExistingServer: true${server.isChatty ? ", stderr: 'ignore'" : ''} },\n`
    : '';
  return `import { existsSync } from 'node:fs';
import { defineConfig } from '@playwright/test';

// A browser that is installed already will do. Without one, run: npx playwright install chromium
const browsers = [
  process.env.CHROME_PATH,
  '/usr/bin/chromium-headless-shell',
  '/usr/bin/chromium',
  '/usr/bin/google-chrome',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
];

export default defineConfig({
  testMatch: '*.spec.*',
  workers: 1,
  timeout: 120_000,
${where}  use: {
    baseURL: ${server ? `'http://localhost:${server.port}'` : `new URL('${root}', import.meta.url).href`},
    actionTimeout: 5000,
    navigationTimeout: 15_000,
    screenshot: 'on',
    launchOptions: { executablePath: browsers.find((path) => path && existsSync(path)) },
  },
});
`;
}

/** The folder that such settings build, from their own. Undefined for other settings, which may build with other variables. */
export function buildsIn(settings: string): string | undefined {
  const server =
    /webServer: \{ command: 'npm run build && [^']*', (?:cwd: '(\.\.)', )?port: \d+, env: \{ PORT: '\d+' \},/;
  const found = /process\.env(?!\.CHROME_PATH)|dotenv/.test(settings) ? null : server.exec(settings);
  return found ? (found[1] ?? '.') : undefined;
}

export const browserTestGuide = (
  extension: string,
  opening: string,
  folder = 'tests',
  run = 'npx playwright test',
): string =>
  `Write browser tests with @playwright/test, all in ${folder}/app.spec.${extension}. Its settings are in place: begin each test with \`await page.goto('${opening}')\`, and run them with \`${run} --max-failures=8\`, since each failure takes seconds. ` +
  'Find elements by role, label or text. To stop time, call page.clock.install and page.clock.pauseAt before goto, and then step it with page.clock.runFor. For chance, replace Math.random with page.addInitScript. Read a canvas by its pixels.';

const pageTexts = (files: Files): string[] =>
  [...files].flatMap(([path, text]) =>
    /\.(?:html?|m?js|css)$/.test(path) && !isTest(path) && !/^e2e\/|\.config\./.test(path) ? text : [],
  );

/** It gives a relative address, or has no other to give. */
const requestsOwnFile = (code: string): boolean =>
  /\b(?:fetch|import|Worker)\(\s*["'`](?!\w+:|\$)/.test(code) ||
  (/\bfetch\(|XMLHttpRequest/.test(code) && !/(?<!(?:href|src)=)["'`]https?:\/\/(?!www\.w3\.org)/.test(code));

/** Under a file: URL a browser loads no module, and lets a page request no file. */
export function needsServer(files: Files): boolean {
  const code = pageTexts(files)
    .join('\n')
    .replace(/\/\*\*[\s\S]*?\*\//g, '');
  return /type=["']?module/.test(code) || requestsOwnFile(code);
}

/** Tests of a served page cannot tell that it fails for a user who has no server. */
export const servingAdvice = (files: Files): string =>
  needsServer(files)
    ? ' The page is served to the tests. If the requirement says that it opens from its folder, with no server, let one test open it by its file: URL.'
    : '';

const storage = /\b(?:(?:local|session)Storage|indexedDB)\b/;
/** What works when a page is served, and may not when it is opened from its folder. */
const servedOnly = /\b(?:fetch|import|Worker|getImageData|toDataURL|toBlob)\(|XMLHttpRequest|\.cookie\b|["'`(]\/[\w.]/;

/** Under a file: URL a test's browser loses what a page stored now and then. So it is served, where that hides no fault. */
function isSteadierServed(files: Files): boolean {
  const texts = pageTexts(files);
  return texts.some((text) => storage.test(text)) && !texts.some((text) => servedOnly.test(text));
}

export const pageServer = (files: Files): TestServer | undefined =>
  needsServer(files) || isSteadierServed(files)
    ? { command: 'python3 -m http.server --bind 127.0.0.1 4179', port: 4179, isChatty: true }
    : undefined;

export const pageSettings = (files: Files): string => playwrightSettings(pageServer(files));
