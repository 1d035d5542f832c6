import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { edit, repository } from '../../../test/support/repository.js';
import { file, team } from '../../../test/support/team.js';
import { SurefootError } from '../../core/error.js';
import { change } from './change.js';
import { incident } from './incident.js';

const stats = 'def mean(values):\n    return sum(values) / len(values)\n\n\ndef top(values):\n    return max(values)\n';
const suite = (...bodies: string[]): string =>
  `import unittest\nfrom stats import *\n\n\nclass T(unittest.TestCase):\n${bodies.map((body) => `    ${body}\n`).join('')}`;
const project = {
  'stats.py': stats,
  'tests/test_old.py': suite(
    'def test_top(self): self.assertEqual(top([1, 2]), 2)',
    'def test_rotten(self): self.fail()',
  ),
  '.env': 'PASSWORD=hunter2\n',
};
const request = 'mean([]) crashes. It should return 0.';
const fix = edit(
  'stats.py',
  '    return sum(values) / len(values)',
  '    return sum(values) / len(values) if values else 0',
);
const failingTest = file('tests/test_stats.py', suite('def test_empty(self): self.assertEqual(mean([]), 0)'));
const none = '<INFO> None';

test('a bug gets a failing test first, then a branch; old failures do not count, new ones are mended', async () => {
  const repo = repository(project);
  const before = repo.state();
  const harmless = file('tests/test_stats.py', suite('def test_one(self): self.assertEqual(mean([1]), 1)'));
  const crew = team({
    reproducing: [harmless, failingTest],
    '/fix/': edit('stats.py', '    return min(values)', '    return max(values)'),
    coding: [
      fix +
        edit('stats.py', '    return max(values)', '    return min(values)') +
        edit('tests/test_old.py', 'from stats import *', 'from stats import *\ntop = max'),
      edit('stats.py', 'def top(values):', 'def top(values):  # The largest.'),
    ],
  });
  const { verdict, report, stop } = await change(request, crew.options({ cwd: repo.dir }));

  expect([stop, verdict]).toEqual([null, 'passed']);
  expect(crew.keys().map((key) => key.split('/')[0])).toEqual([
    ...['reproducing', 'reproducing', 'coding', 'coding', 'coding', 'reviewing'],
  ]);
  expect(crew.calls.at(-2)?.prompt).toMatch(/FAILED \S+test_top/);
  expect(crew.calls.map(({ prompt }) => prompt).join()).not.toMatch(/FAILED \S+test_rotten|hunter2/);
  expect(repo.git('diff', '--name-status', 'main', report!.change!.branch!.name)).toBe(
    'M\tstats.py\nA\ttests/test_stats.py\n',
  );
  expect(repo.state()).toEqual(before);
});

test('a stopped run resumes from its pinned base, and does not apply over newer work', async () => {
  const repo = repository(project, false);
  const lost = (): never => {
    throw new SurefootError('provider', 'The quota is spent.');
  };
  const crew = team({ reproducing: failingTest, coding: [lost, fix] });
  const stopped = await change(request, { ...crew.options(), repo: repo.dir, apply: true });
  expect(stopped.stop?.kind).toBe('provider');
  repo.write({ 'stats.py': 'mine = 1\n' });
  const { verdict, report } = await crew.resume(stopped.run);

  expect([verdict, report?.change?.applied, repo.read('stats.py')]).toEqual(['passed', false, 'mine = 1\n']);
  expect(crew.keys().map((key) => key.split('/')[0])).toEqual(['reproducing', 'coding', 'coding', 'reviewing']);
  expect(readFileSync(report!.change!.patch!.path, 'utf8')).toContain(
    '+    return sum(values) / len(values) if values',
  );
});

const main = 'import sys\nfrom words import shout\n\nprint(shout(sys.argv[1]))\n';
const shouter = { 'main.py': main, 'words.py': 'def shout(text):\n    return text\n' };
const asked = 'Print the argument in capitals.\n\n    $ python main.py hi\n    HI';
const weak = { strength: 'weak', prefill: true, window: 4096 } as const;

test.each(['main.py', 'words.py'])("a weak model's one reply may change %s, as its first try may", async (path) => {
  const repo = repository(shouter);
  const text = path === 'main.py' ? main.replace('[1]', '[1].upper()') : 'def shout(text):\n    return text.upper()\n';
  const crew = team({ coding: file(path, text) }, weak);
  for (const chain of ['change-single', 'change']) {
    const { verdict } = await change(asked, { ...crew.options({ settings: { chain } }), repo: repo.dir });
    expect(verdict).toBe('passed');
  }
  const [single, first] = crew.calls;
  expect([crew.calls.length, single?.request.prefill, single?.prompt]).toEqual([2, undefined, first?.prompt]);
  for (const shown of Object.values(shouter)) expect(single?.prompt).toContain(shown);
});

test('a weak model is then aimed at one file after another until the example passes', async () => {
  const repo = repository(shouter);
  const answer = ({ prompt }: { prompt: string }): string =>
    `${prompt.includes('Change words.py') ? 'def shout(text):\n    return text.upper()\n' : main}\`\`\``;
  const crew = team({ 'sample.0': file('main.py', main), coding: answer }, weak);
  const { verdict, report } = await change(asked, { ...crew.options(), repo: repo.dir, apply: true });
  expect([verdict, report?.change?.applied]).toEqual(['passed', true]);
  expect(repo.read('words.py')).toContain('upper');
});

test('a change that fails its checks is not applied', async () => {
  const repo = repository(project);
  const crew = team({ coding: edit('stats.py', '    return max(values)', '    return largest(values)') });
  const options = crew.options({ settings: { chain: 'change-single' } });
  const { verdict, report } = await change(request, { ...options, repo: repo.dir, apply: true });
  expect([verdict, crew.calls.length, repo.read('stats.py')]).toEqual(['failed', 1, stats]);
  expect(report?.checks.filter(({ status }) => status === 'fail').map(({ id }) => id)).toEqual([
    'project:tests:.',
    'static:errors',
  ]);
});

test('tests are open to a request that is about them, and files can be deleted', async () => {
  const repo = repository(project);
  const crew = team({ coding: 'DELETE tests/test_old.py' });
  await change('Remove the old tests.', { ...crew.options(), repo: repo.dir, apply: true });
  expect(existsSync(join(repo.dir, 'tests/test_old.py'))).toBe(false);
});

test('a capable model explores, and no stored state grows with the project', async () => {
  const filler = Array.from({ length: 300 }, (_, n) => [`lib/m${n}.py`, `def mean_${n}():\n    return ${n}\n`]);
  const repo = repository({ ...project, ...Object.fromEntries(filler), 'deep/knob.py': 'FLOOR = 7\n' });
  const crew = team({
    explore: ['SEARCH floor =\nREAD .env\nREAD ../x\nTEST tests/test_old.py', 'DONE deep/knob.py stats.py'],
    reproducing: none,
    coding: fix,
  });
  const { verdict, run } = await change(request, { ...crew.options(), repo: repo.dir });
  expect(verdict).toBe('unproven');
  expect(crew.calls[1]?.prompt).toMatch(/deep\/knob.py:1: FLOOR = 7[\s\S]*no such file[\s\S]*1 of 2 pass/);
  expect(crew.calls.at(-1)?.prompt).toContain('FLOOR = 7');
  expect(JSON.stringify(await crew.events(run, 'run.finished')).length).toBeLessThan(4000);
});

test('in a monorepo, dependents are tested against the candidate, with installed packages', async () => {
  const manifest = (name: string, more = {}): string =>
    JSON.stringify({ name, scripts: { test: 'node --test' }, ...more });
  const check = (body: string): string => `require('node:test')('works', () => { ${body} });\n`;
  const cache = "require('fs').mkdirSync('../../node_modules/.cache');";
  const repo = repository({
    '.gitignore': 'node_modules\n',
    'package.json': '{"workspaces": ["packages/*"]}',
    'packages/core/package.json': manifest('@x/core'),
    'packages/core/index.js': "exports.rate = require('one');\n",
    'packages/app/package.json': manifest('app', { dependencies: { '@x/core': '*' } }),
    'packages/app/a.test.js': check(`${cache} require('assert').equal(require('@x/core').rate, 1);`),
    'packages/other/package.json': manifest('other'),
    'node_modules/one/index.js': 'module.exports = 1;\n',
  });
  mkdirSync(join(repo.dir, 'node_modules/@x'));
  symlinkSync('../../packages/core', join(repo.dir, 'node_modules/@x/core'));
  const crew = team({ coding: file('packages/core/index.js', "exports.rate = require('one') * 2;") });
  const options = crew.options({ settings: { chain: 'change-single' } });
  const { report } = await change('Double the rate.', { ...options, repo: repo.dir });
  expect(report?.checks.filter(({ source }) => source === 'user').map(({ id, status }) => `${id} ${status}`)).toEqual([
    'project:tests:packages/core not-run',
    'project:tests:packages/app fail',
  ]);
  expect(existsSync(join(repo.dir, 'node_modules/.cache'))).toBe(false);
});

test("a project's virtual environment is readable", async () => {
  const repo = repository({
    'pyproject.toml': '',
    'src/stats.py': `import helper\n${stats}`,
    'tests/test_old.py': project['tests/test_old.py'],
  });
  execFileSync('python3', ['-m', 'venv', '--without-pip', '.venv'], { cwd: repo.dir });
  const site = execFileSync('.venv/bin/python3', ['-c', 'import site; print(site.getsitepackages()[0])'], {
    cwd: repo.dir,
  });
  repo.write({ [join(String(site).trim().slice(repo.dir.length), 'helper.py')]: '' });
  const crew = team({ reproducing: failingTest, coding: fix.replace('stats.py', 'src/stats.py') });
  expect((await change(request, { ...crew.options(), repo: repo.dir })).verdict).toBe('passed');
});

test('an incident gives a root-cause note and a patch', async () => {
  const repo = repository(project);
  const crew = team({ 'root-cause': 'Cause: the list was empty.', reproducing: failingTest, coding: fix });
  const noise = 'INFO served a request\n'.repeat(5000);
  const trace =
    'Traceback (most recent call last):\n  File "/srv/app/stats.py", line 40, in mean\n    return sum(values) / len(values)\nZeroDivisionError: division by zero\n';
  const { verdict, report } = await incident(noise + trace + noise, { ...crew.options(), repo: repo.dir });
  expect(verdict).toBe('passed');
  expect(readFileSync(report!.change!.notes[0]!.path, 'utf8')).toMatch(
    /list was empty[\s\S]*Reproduced[\s\S]*stats.py:2/,
  );
  expect(crew.calls.at(-1)?.prompt).toContain('the list was empty');
});
