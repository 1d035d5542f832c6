import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect, onTestFinished, test, vi } from 'vitest';
import { change } from '../../src/index.js';
import { folderWith } from '../support/boxes.js';
import { lacksBrowser } from '../support/lacking.js';
import { repository } from '../support/repository.js';
import { calls, file, team } from '../support/team.js';
import { registry } from './registry.js';
import { approval, follow, none, reply, writes } from './support.js';

const statuses = (checks: { id: string; status: string; detail: string }[] = []) =>
  Object.fromEntries(checks.map(({ id, status, detail }) => [id, status === 'pass' ? status : `${status}: ${detail}`]));
const counterTest = (page: string): string => `import { expect, test } from '@playwright/test';
test('[1] Plus adds one', async ({ page }) => {
  await page.goto('${page}');
  await page.getByRole('button', { name: 'Plus' }).click();
  await expect(page.getByRole('status')).toHaveText('1', { timeout: 2000 });
});
`;
const write = (path: string, content: string) => calls(['write', { path, content }], ['finish', { summary: 'Done.' }]);
const settings = { install: true, skip: ['art', 'manual', 'inspection'] };

test('without consent, a stack that needs packages says so before any code is written', async () => {
  const run = team(writes({ 'src/App.tsx': '' }));
  const { stop } = await run.build('A React app in which a Plus button adds one to a counter.');
  expect(stop).toMatchObject({
    message: expect.stringContaining('needs create-vite, react'),
    hint: expect.stringContaining('--install'),
  });
  expect(run.keys().filter((key) => key.startsWith('coding'))).toEqual([]);
});

test.skipIf(await lacksBrowser())(
  'a React app is scaffolded, built, opened, tested, and runs by its own commands',
  async () => {
    const app = `import { useState } from 'react'
export default function App() {
  const [count, setCount] = useState(0)
  return <><output className="p-4">{count}</output><button onClick={() => setCount(count + 1)}>Plus</button></>
}
`;
    const lines = {
      '/user-tests/': write('tests/app.spec.ts', counterTest('/')),
      '/write/': write('src/App.tsx', app),
    };
    const run = team(writes({ 'src/App.tsx': app }, lines), { tools: true });
    const { report, stop } = await run.build(
      'A React app with Tailwind in which a Plus button adds one to a counter.',
      { settings },
    );
    expect(statuses(report?.checks), stop?.message).toMatchObject({
      'project:build:.': 'pass',
      'project:types:.': 'pass',
      'project:lint:.': 'pass',
      'probe:start': 'pass',
      'test:tests/app.spec.ts::[1] Plus adds one': 'pass',
    });
    expect(run.calls.filter(({ prompt }) => prompt.includes('lockfileVersion'))).toEqual([]);
    expect(JSON.stringify(report?.challenge ?? {})).not.toContain('src/main.tsx');
    expect(readdirSync(run.out)).toEqual(expect.arrayContaining(['package-lock.json', '.gitignore', 'README.md']));
    expect(await follow(report!, run.out)).toContain('1 passed');
  },
);

test.skipIf(await lacksBrowser())('a plain page is tested in a browser with nothing installed', async () => {
  const page =
    '<!DOCTYPE html>\n<output>0</output>\n<button onclick="document.querySelector(\'output\').value += 1">Plus</button>\n';
  const lines = {
    '/user-tests/': write('tests/app.spec.mjs', counterTest('index.html')),
    '/write/': write('index.html', page),
  };
  const run = team(writes({ 'index.html': page }, lines), { tools: true });
  const given = { settings: { skip: [...settings.skip, 'repair'] } };
  const { report, stop } = await run.build('A web page on which a Plus button adds one to a counter.', given);
  expect(statuses(report?.checks), stop?.message).toMatchObject({
    'test:tests/app.spec.mjs::[1] Plus adds one': expect.stringMatching(/^fail: .*"01"/s),
  });
  expect(report?.checks.find(({ kind }) => kind === 'test')?.screenshot).toMatch(/^[0-9a-f]{64}$/);
  expect(JSON.parse(run.read('package.json')).scripts.test).toBe('playwright test');
});

test("the Tester's file is run whatever kind of script it is", async () => {
  const tests = file('test/logic.test.cjs', "require('node:test')('adds', () => require('node:assert').equal(1, 2));");
  const run = team(writes({ 'index.html': '<!DOCTYPE html>\n<p>Hello</p>\n' }, { '/unit-tests/': tests }));
  const { report } = await run.build('A web page that greets.', { settings: { skip: [...settings.skip, 'repair'] } });
  expect(statuses(report?.checks)['test:test/logic.test.cjs::adds']).toMatch(/^fail/);
});

async function changed(
  dir: string,
  files: Record<string, string>,
  prepare = async (_cwd: string): Promise<unknown> => null,
) {
  const run = team({ '/(write|fix|edit)/': reply(files), '/review/': approval, '.': none });
  await prepare(run.cwd);
  const options = { repo: dir, apply: true, settings: { install: true, chain: 'change-single' } };
  const { report, stop } = await change('Say it loudly.', { ...run.options(), ...options });
  expect(report, stop?.message).toBeTruthy();
  return report!;
}

test('a change installs what it newly imports, lists it in the lock file, and leaves the folder its own packages', async () => {
  const manifest = { name: 'app', scripts: { test: 'node --test' } };
  const repo = repository({
    'package.json': `${JSON.stringify(manifest, null, 2)}\n`,
    'package-lock.json': '{"name": "app", "lockfileVersion": 3, "packages": {}}\n',
    'say.js': 'module.exports = (text) => text;\n',
    'say.test.js': "require('node:test')('is loud', () => require('node:assert').equal(require('./say')('a'), 'A'));\n",
  });
  const report = await changed(
    repo.dir,
    { 'say.js': "module.exports = (text) => require('shout')(text);\n" },
    registry,
  );
  expect(statuses(report.checks)).toMatchObject({ 'project:tests:.': 'pass', 'static:packages': 'pass' });
  expect(JSON.parse(repo.read('package.json'))).toEqual({ ...manifest, dependencies: { shout: '^1.0.0' } });
  expect(repo.read('package-lock.json')).toContain('node_modules/shout');
  expect(existsSync(join(repo.dir, 'node_modules'))).toBe(false);
});

test('a package that a change declares is installed, and uv locks it', async () => {
  const settings = (list: string): string =>
    `[project]\nname = "say"\nversion = "1"\nrequires-python = ">=3.8"\ndependencies = [${list}]\n`;
  const repo = repository({
    'pyproject.toml': settings(''),
    'uv.lock':
      'version = 1\nrequires-python = ">=3.8"\n\n[[package]]\nname = "say"\nversion = "1"\nsource = { virtual = "." }\n',
    'src/say.py': 'def say(text):\n    return text\n',
    'tests/test_say.py':
      'import unittest\nfrom say import say\n\nclass T(unittest.TestCase):\n    def test_loud(self):\n        self.assertEqual(say("a_b"), "AB")\n',
  });
  const code = 'import inflection\n\ndef say(text):\n    return inflection.camelize(text)\n';
  const report = await changed(repo.dir, { 'src/say.py': code, 'pyproject.toml': settings('"inflection"') });
  expect(statuses(report.checks)).toMatchObject({ 'project:tests:.': 'pass', 'static:packages': 'pass' });
  expect(repo.read('uv.lock')).toContain('name = "inflection"');
});

test('a change is formatted as the project formats, apart from a file that never was', async () => {
  const repo = repository({
    '.gitignore': 'node_modules\n',
    'package.json': '{}\n',
    'biome.json': '{}\n',
    'tidy.js': 'export const a = 1;\n',
    'untidy.js': 'export const   b = 1;\n',
  });
  symlinkSync(fileURLToPath(new URL('../../node_modules', import.meta.url)), join(repo.dir, 'node_modules'));
  await changed(repo.dir, { 'tidy.js': "export const a   = 'A'\n", 'untidy.js': 'export const   b = 2;\n' });
  expect([repo.read('tidy.js'), repo.read('untidy.js')]).toEqual([
    'export const a = "A";\n',
    'export const   b = 2;\n',
  ]);
});

test("the project's pre-commit hooks mend a change, and what they newly find fails it", async () => {
  const hook = (id: string, language: string, entry: string) => ({ id, name: id, language, entry });
  const hooks = [hook('trim', 'system', 'sed -i "s/ *$//"'), hook('no-shouting', 'pygrep', '!!')];
  const repo = repository({
    '.pre-commit-config.yaml': JSON.stringify({ repos: [{ repo: 'local', hooks }] }),
    'say.py': 'print("a")\n',
  });
  const tool = await folderWith({});
  await execa('sh', ['-c', 'python3 -m venv . && bin/pip -q install pre-commit'], { cwd: tool });
  vi.stubEnv('PATH', `${process.env.PATH}:${tool}/bin`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const hooksOn = async (code: string) =>
    statuses((await changed(repo.dir, { 'say.py': code })).checks)['project:hooks:.'];
  expect(await hooksOn('print("A")  \nprint()\n')).toBe('pass');
  expect(repo.read('say.py')).toBe('print("A")\nprint()\n');
  expect(await hooksOn('print("A!!")\nprint()\n')).toMatch(/^fail.*no-shouting/s);
});
