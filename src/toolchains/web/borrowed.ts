import type { Files } from '../../core/snapshot.js';
import { appIn, asJson, declared, packageOf } from '../javascript/package-file.js';
import { isTest } from '../javascript/paths.js';
import { browserTestGuide, pageServer, playwrightSettings, servingAdvice } from './browser.js';

/** An existing project with pages and no tool to test them borrows Playwright, in a folder apart from its own packages. */
export const borrowedFolder = 'e2e';

/** Each of these can drive a page already, or would take Playwright's files for its own. */
const ownTools = /playwright|cypress|puppeteer|^(?:vitest|jest)$/;
const pagePath = /^(?:(?:public|static|src|www|web|templates)\/)?[^/]+\.html?$/;

/** The page that a user opens first, if it runs any script. A library's page is only its demonstration. */
export function scriptedPage(files: Files): string | undefined {
  const { main, exports, scripts } = packageOf(files);
  const pages = [...files].flatMap(([path, text]) =>
    pagePath.test(path) && /<script|\son\w+=/i.test(text) ? path : [],
  );
  const isLibrary = (files.has(main) || exports !== undefined) && !scripts.start;
  return isLibrary ? undefined : (pages.find((path) => /index\.html?$/.test(path)) ?? pages[0]);
}

export function borrowsPlaywright(files: Files): boolean {
  const hasPage = appIn(files) === '.' || scriptedPage(files) !== undefined;
  const hasSettings = [...files.keys()].some((path) => /(?:^|\/)playwright\.config\./.test(path));
  return hasPage && !hasSettings && !declared(files).some((name) => ownTools.test(name));
}

/** Its pages need a program of the project's to serve them. */
export const hasBackEnd = (files: Files): boolean =>
  appIn(files) !== '.' &&
  [...files].some(
    ([path, text]) =>
      !isTest(path) &&
      (/\.(?:py|go|rs|java|rb|php)$/.test(path) || (/\.[cm]?[jt]s$/.test(path) && /\.listen\(/.test(text))),
  );

/** What the folder needs besides the tests. */
export function borrowedFiles(files: Files): Files {
  const serve = packageOf(files).dependencies.next ? 'next start' : 'vite preview';
  const app = appIn(files) === '.' ? { command: `npm run build && npx ${serve}`, port: 4173 } : undefined;
  const manifest = {
    private: true,
    scripts: { test: 'playwright test' },
    devDependencies: { '@playwright/test': '^1' },
  };
  const all: [string, string][] = [
    ['playwright.config.mjs', playwrightSettings(hasBackEnd(files) ? undefined : (app ?? pageServer(files)), '..')],
    ['package.json', asJson(manifest)],
    ['.gitignore', 'node_modules/\ntest-results/\n'],
  ];
  return new Map(
    all.flatMap(([name, text]) =>
      files.has(`${borrowedFolder}/${name}`) ? [] : [[`${borrowedFolder}/${name}`, text]],
    ),
  );
}

export const isBorrowedTest = (path: string, files: Files): boolean =>
  path.startsWith(`${borrowedFolder}/`) && borrowsPlaywright(files);

/** How the Tester is to use it. A project with a back end keeps its own tests for all that needs no browser. */
export function borrowedAdvice(files: Files, usual: { path: string; guide: string }): { path: string; guide: string } {
  const path = `${borrowedFolder}/app.spec.mjs`;
  const run = `cd ${borrowedFolder} && npx playwright test`;
  const guide = (opening: string): string => browserTestGuide('mjs', opening, borrowedFolder, run);
  if (!hasBackEnd(files))
    return { path, guide: appIn(files) ? guide('/') : guide(scriptedPage(files) ?? '') + servingAdvice(files) };
  const pages = `Test what the scripts of its pages do in ${path}, with @playwright/test, which is installed: start the server from that file, and run it with \`${run}\`.`;
  return { path: usual.path, guide: `${usual.guide} ${pages}` };
}
