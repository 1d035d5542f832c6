import fc from 'fast-check';
import { expect, test } from 'vitest';
import { capture } from '../../../../test/support/cli.js';
import type { CheckResult } from '../../../core/evidence.js';
import type { Report, RunResult } from '../../../core/result.js';
import { launcher, shellPath } from './format.js';
import { runsText } from './runs.js';
import { safe, styleFor } from './style.js';
import { summaryText } from './summary.js';

const plain = styleFor(capture(), {});
const place = { cwd: '/w', env: {} };
const control = /[^\P{Cc}\n\t]/u;

function check(title: string, status: CheckResult['status'], detail = ''): CheckResult {
  return { id: title, source: 'example', title, status, compares: true, detail };
}

function result(report: Partial<Report> = {}, usage: Partial<RunResult['usage']> = {}): RunResult {
  return {
    run: 'r1',
    status: 'finished',
    verdict: 'failed',
    out: '/w/my app',
    usage: {
      calls: 2,
      promptTokens: 1200,
      completionTokens: 30,
      cachedTokens: 0,
      costUsd: 0,
      estimated: false,
      ...usage,
    },
    requirement: report.reason ?? 'Add numbers',
    chain: 'single',
    model: 'openai:x',
    startedAt: '2026-01-02T03:04:05Z',
    durationMs: 61_000,
    stop: null,
    report: {
      verdict: 'failed',
      reason: 'One example fails.',
      target: { language: 'python', entry: 'main.py', kind: 'command' },
      checks: [],
      withdrawn: [],
      parts: [],
      findings: [],
      packages: [],
      snapshot: {},
      commands: { run: 'python3 main.py' },
      ...report,
    },
  };
}

test('the summary gives the verdict, the evidence, the command and the bill', () => {
  const run = result({
    checks: [
      check('1 + 1', 'pass'),
      check('2 + 2', 'fail', 'Expected 4\nGot 5'),
      check('page', 'not-run', 'No browser'),
    ],
    withdrawn: [{ id: 't', title: 'empty input', reason: 'It was never asked for.' }],
    parts: [{ text: 'Subtracts', status: 'missing', checks: [] }],
    findings: [{ path: 'main.py', line: 3, text: 'Off by one' }],
    packages: [{ name: 'rich', status: 'declined' }],
  });
  expect(summaryText(run, place, plain)).toBe(`FAILED  One example fails.

Checks
  ✓ 1 + 1 (your example)
  ✗ 2 + 2 (your example)
      Expected 4
      Got 5
  ! Not run: page (your example)
      No browser
  - Withdrawn: empty input
      It was never asked for.

Requirement
  ✗ Subtracts (missing)

Open review findings
  ! main.py:3: Off by one

Packages
  ! rich not installed: no consent (pass --install to give it)

Best attempt
  cd 'my app'
  python3 main.py

Run     r1 on openai:x
Tokens  1,200 in, 30 out, 2 calls
Cost    $0
Time    1m 1s`);
});

test.each([
  [{ costUsd: null }, /Cost +unknown\n/],
  [{ costUsd: 0.000_42 }, /Cost +\$0\.00042\n/],
  [{ costUsd: 1.5, estimated: true }, /counts estimated\)\nCost +about \$1\.50\n/],
])('the cost of %j', (usage, expected) => {
  expect(summaryText(result({}, usage), place, plain)).toMatch(expected);
});

test('no text of a model or a program reaches the terminal as a control character', () => {
  const pieces = fc.constantFrom('\x1b', '[2J', ']0;title', '\x07', '\r', '\x9b', '\b', '\0', '[31m', '\n', 'a');
  fc.assert(
    fc.property(fc.string({ unit: pieces }), (text) => {
      const run = result({
        reason: text,
        checks: [check(text, 'fail', text), check(text, 'pass')],
        withdrawn: [{ id: 't', title: text, reason: text }],
        parts: [{ text, status: 'untested', checks: [] }],
        findings: [{ path: text, text }],
        packages: [{ name: text, status: 'failed', detail: text }],
        commands: { run: text },
      });
      expect(summaryText({ ...run, out: `/w/${text}` }, place, plain) + runsText([run], 80, plain)).not.toMatch(
        control,
      );
    }),
    { seed: 1, numRuns: 60 },
  );
  expect(safe('\x1b[31mred\x1b[0m 日本語 🙂\r\n')).toBe('red 日本語 🙂\n');
});

test('the list of runs says which changes were taken back', () => {
  const kept = { ...result(), verdict: 'passed' } as const;
  expect(runsText([{ ...kept, run: 'r2', undone: true }, kept], 160, plain)).toMatch(/\nr2 +undone .*\nr1 +passed /);
});

test('colour is for terminals, and NO_COLOR turns it off', () => {
  expect(styleFor(capture(true), {}).red('a')).toBe('\x1b[31ma\x1b[39m');
  expect(styleFor(capture(true), { NO_COLOR: '1' }).red('a')).toBe('a');
});

test('suggested commands can be pasted', () => {
  expect(['/w/a', '/w/-x', '/else/$(id) x'].map((path) => shellPath(path, '/w'))).toEqual([
    'a',
    './-x',
    "'/else/$(id) x'",
  ]);
  const npm = { npm_lifecycle_event: 'start', npm_package_name: 'surefoot' };
  expect(launcher({ cwd: process.cwd(), env: npm })).toBe('npm start --');
  expect(launcher({ cwd: '/w', env: npm })).toMatch(/^npm --prefix .+ start --$/);
});
