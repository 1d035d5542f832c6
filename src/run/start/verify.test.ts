import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { desk } from '../../../test/support/desk.js';
import { repository } from '../../../test/support/repository.js';
import { file, team } from '../../../test/support/team.js';
import type { CheckResult } from '../../core/evidence.js';
import { verify } from './verify.js';

const mean = (guard: string): string => `def mean(values):\n${guard}    return sum(values) / len(values)\n`;
const tests = (more = ''): string =>
  `import unittest\nfrom stats import *\n\n\nclass T(unittest.TestCase):\n    def test_two(self):\n        self.assertEqual(mean([1, 3]), 2)\n${more}`;
const project = { 'stats.py': mean(''), 'tests/test_stats.py': tests() };
const fix = { 'stats.py': mean('    if not values:\n        return 0\n') };
const testing = (line: string) => ({ 'tests/test_stats.py': tests(`\n    def test_empty(self):\n        ${line}\n`) });
const needsFix = testing('self.assertEqual(mean([]), 0)');

async function verified(work: Record<string, string>, ...args: string[]) {
  const repo = repository(project);
  repo.write(work);
  if (args.includes('--base')) repo.commit();
  const { run, server } = await desk();
  const before = repo.state();
  const { code, stdout, stderr } = await run(['verify', '--repo', repo.dir, '--no-model', '--json', ...args]);
  expect([repo.state(), server.requests], stderr).toEqual([before, []]);
  const { verdict, report } = JSON.parse(stdout);
  return { code, verdict, ...report };
}

test('a fix with a test that needs it passes, uncommitted or since a base', async () => {
  for (const args of [[], ['--base', 'HEAD~1']]) {
    const { verdict, checks, judged } = await verified({ ...fix, ...needsFix }, ...args);
    expect([verdict, checks[0].caught, judged]).toEqual([
      'passed',
      { fault: 'without the change' },
      ['stats.py', 'tests/test_stats.py'],
    ]);
  }
});

test.each([
  ['a whole project', {}, 'mean([2, 4])', '3.0', 'pass'],
  ['a whole project', {}, 'mean([2, 4])', '4.0', 'fail'],
  [
    'a new file',
    { 'spread.py': 'def spread(values):\n    return max(values) - min(values)\n' },
    'spread([2, 7])',
    '5',
    'pass',
  ],
])('an example is run on %s', async (_what, work, call, result, status) => {
  const { checks } = await verified(work, `Statistics.\n\n\`\`\`\n>>> ${call}\n${result}\n\`\`\`\n`);
  expect(checks.filter(({ source }: { source: string }) => source === 'example')).toMatchObject([{ status }]);
});

test.each([
  ['the fix is left out', needsFix, 'failed', 'tests'],
  [
    'its test passes without it',
    { ...fix, ...testing('self.assertEqual(mean([4]), 4)') },
    'unproven',
    'without the change too',
  ],
  [
    'an old test is loosened',
    {
      ...fix,
      'tests/test_stats.py': needsFix['tests/test_stats.py'].replace('Equal(mean([1, 3]), 2)', 'True(mean([1, 3]))'),
    },
    'unproven',
    'test_two in tests/test_stats.py is loosened',
  ],
  [
    'new code is never run',
    { ...needsFix, 'stats.py': `${fix['stats.py']}\n\ndef top(values):\n    return max(values)\n` },
    'unproven',
    'stats.py:8',
  ],
  ['only a document has changed', { 'README.md': '# Stats\n' }, 'unproven', 'Only documents have changed'],
  [
    'its author leaves a stub',
    {
      ...needsFix,
      'stats.py': `${fix['stats.py']}\n\nclass Source:\n    def read(self):\n        raise NotImplementedError\n`,
    },
    'unproven',
    'left to be written at stats.py:8',
  ],
])('where %s, it does not', async (_how, work, verdict, reason) => {
  expect(await verified(work, '--strict')).toMatchObject({ code: 1, verdict, reason: expect.stringContaining(reason) });
});

test.each([
  ['a row is gone from its table', (text: string) => text.replace(', ([2], 2)', ''), 'is deleted'],
  ['a row is skipped from afar', (text: string) => text.replace('([2], 2)', 'row([2], 2, marks=later)'), 'is skipped'],
])('where %s, the runner tells that the tests are weakened', async (_how, weaken, reason) => {
  const table = `import pytest
from marks import later, row
from stats import mean

@pytest.mark.parametrize("values, result", [([1, 3], 2), ([2], 2)])
def test_mean(values, result):
    assert mean(values) == result
`;
  const marks = 'import pytest\n\nlater, row = pytest.mark.skip, pytest.param\n';
  const repo = repository({ 'stats.py': mean(''), 'marks.py': marks, 'test_stats.py': table });
  repo.write({ 'test_stats.py': weaken(table) });
  const { stdout } = await (await desk()).run(['verify', '--repo', repo.dir, '--no-model']);
  expect(stdout.replace(/\s+/g, ' ')).toContain(`test_mean[values1-2] in test_stats.py ${reason}`);
});

test('what a fix brings with it, a stub in a test, an example and a version number, counts against nothing', async () => {
  const { verdict, reason } = await verified({
    'stats.py': `__version__ = "1.1"\n\n\n${fix['stats.py']}`,
    'tests/test_stats.py': `${needsFix['tests/test_stats.py']}\n\ndef callback():\n    pass\n`,
    'examples/use.py': 'from stats import mean\n\nprint(mean([]))\n',
  });
  expect(verdict, reason).toBe('passed');
});

test.each([
  ['CHANGELOG', ['pass']],
  ['release.sh', ['pass', 'not-run']],
])('a `make test` that lacks its tool fails no fix that comes with %s', async (path, statuses) => {
  const repo = repository({ ...project, Makefile: 'test:\n\tno-such-runner all\n' });
  repo.write({ ...fix, ...needsFix, [path]: '# Empty lists\n' });
  const { stdout } = await (await desk()).run(['verify', '--repo', repo.dir, '--no-model', '--json']);
  const suites = JSON.parse(stdout).report.checks.filter(({ kind }: { kind: string }) => kind === 'suite');
  expect(suites.map(({ status }: { status: string }) => status)).toEqual(statuses);
});

test('a fix that also renames something still needs its test', async () => {
  const tidied = { 'stats.py': 'def mean(numbers):\n    return sum(numbers) / len(numbers)\n' };
  expect((await verified(tidied, 'Fix the mean, and rename its argument.')).verdict).toBe('unproven');
});

test('a refactoring is confirmed by the tests that catch its mutants, and a clean folder is judged whole', async () => {
  const tidied = { 'stats.py': 'def mean(values):\n    count = len(values)\n    return sum(values) / count\n' };
  expect((await verified(tidied, 'Refactor mean.')).verdict).toBe('passed');
  expect(await verified({})).toMatchObject({ verdict: 'passed', judged: Object.keys(project) });
});

test("the Tester's test of a part fails the code, and is handed over as a patch", async () => {
  const repo = repository(project);
  repo.write({ 'stats.py': mean('    if not values:\n        return None\n') });
  const crew = team({
    '/spec/': '## Behaviours\n- The mean of no values is 0.',
    '/tests/': file(
      'tests/test_mean.py',
      'from stats import mean\n\ndef test_part_1_empty():\n    assert mean([]) == 0',
    ),
    dispute: 'KEEP',
  });
  const { verdict, report } = await verify({
    ...crew.options(),
    repo: repo.dir,
    requirement: 'The mean of no values is 0.',
  });
  expect([verdict, report?.parts[0]?.status]).toEqual(['failed', 'untested']);
  expect(readFileSync(report!.change!.patch!.path, 'utf8').match(/^\+\+\+ .*/gm)).toEqual(['+++ b/tests/test_mean.py']);
  repo.git('apply', '--check', report!.change!.patch!.path);
});

test('flaky tests are found out, and not counted', async () => {
  const repo = repository(project);
  repo.write(fix);
  const tosses = Array.from(
    { length: 24 },
    (_, at) => `def test_part_1_toss_${at}():\n    assert random.random() < 0.6\n`,
  );
  const crew = team({
    '/spec/': '## Behaviours\n- The mean of no values is 0.',
    '/tests/': file('tests/test_mean.py', `import random\n\n${tosses.join('\n')}`),
    dispute: 'KEEP',
  });
  const { report } = await verify({ ...crew.options(), repo: repo.dir, requirement: 'The mean of no values is 0.' });
  const flaky = report!.checks.filter((check) => check.flaky);
  expect(flaky.length).toBeGreaterThan(12);
  expect(flaky.filter(({ status, caught }) => status !== 'not-run' || caught)).toEqual([]);
  expect(report?.parts[0]?.checks.filter((id) => flaky.some((check) => check.id === id))).toEqual([]);
});

test("each language's tests in one folder are a check of their own, with their own proof", async () => {
  const repo = repository({
    ...project,
    'package.json': '{ "scripts": { "test": "node --test" } }',
    'two.test.mjs': "import test from 'node:test';\ntest('runs', () => {});\n",
  });
  repo.write({ ...fix, ...needsFix, 'two.mjs': '// To come.\n' });
  const { stdout } = await (await desk()).run(['verify', '--repo', repo.dir, '--no-model', '--json']);
  const suites = (JSON.parse(stdout).report.checks as CheckResult[]).filter(({ kind }) => kind === 'suite');
  expect(suites.map(({ id, title, caught }) => [id, title, Boolean(caught)])).toEqual([
    ['project:tests:.:python', "The project's Python tests", true],
    ['project:tests:.:javascript', "The project's JavaScript tests", false],
  ]);
});
