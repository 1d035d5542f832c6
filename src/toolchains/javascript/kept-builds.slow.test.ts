import { chmod } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openBench } from '../../../test/support/languages.js';
import { runCommand } from '../run-command.js';
import { playwrightSettings } from '../web/browser.js';

const { toolchain, project, box } = await openBench('javascript');

/** Each build leaves a mark of its own, and says whether it found a cache. The tests print what was built. */
const tools = {
  'node_modules/.bin/next': `#!/bin/sh
grep -q broken page.js && { echo 'page.js is broken'; exit 1; }
mark="$(cat page.js) $(ls .next/cache 2> /dev/null) $(od -An -N8 -tx8 /dev/urandom)"
mkdir -p .next/cache && touch .next/cache/warm && echo $mark > .next/page`,
  'node_modules/.bin/playwright': '#!/bin/sh\nnpm run build > /dev/null && cat .next/page',
};
const app = {
  'package.json': JSON.stringify({ scripts: { build: 'next build' } }),
  'playwright.config.mjs': playwrightSettings({ command: 'npm run build && npm start', port: 4173 }),
  'tsconfig.json': '{ "exclude": ["tests"] }',
  'page.js': 'one',
};

async function opened(files: Record<string, string> = {}) {
  const made = await project({ ...app, ...tools, ...files });
  for (const path of Object.keys(tools)) await chmod(join(made.dir, path), 0o755);
  const own = await box(made);
  return {
    box: own,
    run: async (line: string) => (await runCommand(own, made, { dir: '.', checks: 'tests', line })).output,
    async built() {
      expect(await toolchain.ready?.(own, made, [])).toBeUndefined();
      return String(await own.read('.next/page')).trim();
    },
  };
}
const tested = async (files?: Record<string, string>) => (await opened(files)).run('playwright test');

test('a snapshot is built once for its start and its tests, whatever a check then does to the build', async () => {
  const first = await opened();
  const mark = await first.built();
  expect(mark).toMatch(/^one \w{16}$/);
  await first.run('echo spoilt > .next/page');
  expect(await (await opened()).built()).toBe(mark);
  expect(await tested({ 'tests/app.spec.ts': '' })).toBe(mark);
});

test('other code is built anew, and only a mutant of the same snapshot gets its cache', async () => {
  const mark = await tested();
  const mutant = await opened();
  await mutant.box.write('page.js', 'mutant');
  expect(await mutant.run('playwright test')).toMatch(/^mutant warm \w{16}$/);
  expect(await tested({ 'page.js': 'two' })).toMatch(/^two \w{16}$/);
  const used = await opened();
  await used.run('echo three > page.js');
  expect(await used.built()).toMatch(/^three/);
  expect(await tested()).toBe(mark);
});

test.each([
  ['checks the types of the tests', { 'tsconfig.json': '{}' }, { 'tests/app.spec.ts': '' }],
  ['has a further step', { 'package.json': JSON.stringify({ scripts: { build: 'true && next build' } }) }, {}],
  ['is given variables by the tests', { 'playwright.config.mjs': 'process.env.API = "mock";' }, {}],
])('a build that %s is not shared', async (_name, files, more) => {
  const mark = await (await opened(files)).built();
  expect(await tested({ ...files, ...more })).toSatisfy((own: string) => own.startsWith('one') && own !== mark);
});

test('tests are told why the build failed', async () => {
  expect(await tested({ 'page.js': 'broken' })).toContain('page.js is broken');
});
