import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { capture } from '../../../test/support/cli.js';
import { cases, doubler, doubling, wrongAbove, wrongAlways } from '../../../test/support/doubler.js';
import { edit } from '../../../test/support/repository.js';
import { file, team } from '../../../test/support/team.js';
import { styleFor } from '../../apps/cli/view/style.js';
import { summaryText } from '../../apps/cli/view/summary.js';
import { diagnoseServices } from '../../sandbox/services.js';

const log = (dir: string) =>
  execFileSync('git', ['log', '--reverse', '--format=%an: %s'], { cwd: dir, encoding: 'utf8' });

describe('the default chain', () => {
  test('stops when the evidence is complete, and delivers an ordinary project', async () => {
    const run = team({ cases, write: doubler });
    const result = await run.build(doubling);
    expect(run.keys()).toEqual(['design/cases/turn.0/assistant', 'coding/program/sample.0/write/turn.0/assistant']);
    expect(result).toMatchObject({ status: 'finished', verdict: 'passed', usage: { calls: 2 } });
    expect(result.report?.reason).toMatch(/the user's.*1 example.*the Tester's.*3 model-written/);
    expect(readdirSync(run.out).sort()).toEqual([
      '.git',
      '.gitignore',
      'README.md',
      'SPEC.md',
      'main.py',
      'requirements.txt',
      'tests',
    ]);
    expect(log(run.out)).toMatch(/^Programmer: Write main.py\nSurefoot: Add the tests\n/);
    expect(run.calls[0]?.prompt).not.toContain('int(sys.argv');
    expect(result.report?.parts).toMatchObject([{ status: 'confirmed' }]);
    expect(result.report?.commands.run).toBe('python3 main.py 3');
  });

  test('repairs from the exact failure, and commits each accepted revision', async () => {
    const run = team({ cases, dispute: 'KEEP all of them', fix: doubler, write: wrongAbove(10) });
    const result = await run.build(doubling);
    expect(result.verdict).toBe('passed');
    expect(run.calls.at(-1)?.prompt).toMatch(/python3? main.py 50\nExpected:\n100\nGot:\n0/);
    expect(log(run.out)).toContain('Programmer: Write main.py\nProgrammer: Revise main.py\n');
  });

  test('never delivers worse: fixes that break more are passed over, and so are worse samples', async () => {
    const run = team({
      cases,
      dispute: 'KEEP',
      fix: file('main.py', 'print(undefined_name)'),
      'sample.0/write': wrongAbove(10),
      write: wrongAlways,
      review: '<INFO> Finished',
    });
    const result = await run.build(doubling);
    expect(run.read('main.py')).toContain('n > 10');
    expect(result.verdict).toBe('failed');
    expect(result.report?.reason).toContain('twice 50');
    expect(log(run.out)).not.toContain('Revise');
  });

  test('a fix that equals the code is not checked again, and the next try differs', async () => {
    const run = team({
      cases: '<INFO> None',
      'sample.1/write': doubler,
      'write|fix': wrongAlways,
      review: '<INFO> Finished',
    });
    const result = await run.build(doubling);
    const [first, second, ...more] = run.calls.filter((call) => call.key.includes('/fix/'));
    expect(more).toEqual([]);
    expect(second?.prompt).not.toBe(first?.prompt);
    expect(second?.request.temperature).toBeGreaterThan(first!.request.temperature);
    expect((await run.events(result.run, 'check')).filter(({ result }) => !result.challenge)).toHaveLength(2);
    expect(result.verdict).toBe('passed');
  });

  test('the Tester withdraws a wrong test on the record, and cannot withdraw or overrule an example', async () => {
    const wrong = '```\n# five\n$ python3 main.py 5\n11\n```\n```\n# the example\n$ python main.py 3\n5\n```\n';
    const run = team({
      cases: cases + wrong,
      dispute: ({ prompt }) => `WITHDRAW ${prompt.match(/case:\w+/)}: twice five is ten\nWITHDRAW example:1: no`,
      write: doubler,
    });
    const result = await run.build(doubling);
    expect(result.verdict).toBe('passed');
    expect(result.report?.withdrawn).toMatchObject([{ reason: 'twice five is ten' }]);
    expect(result.report?.checks.filter((check) => check.compares)).toHaveLength(4);
    expect(await run.events(result.run, 'test.withdrawn')).toHaveLength(1);
    expect(run.calls.at(-1)?.prompt).not.toContain('sys.argv');
  });

  test('the Programmer cannot change the tests that judge it', async () => {
    const run = team({
      cases: file(
        'tests/test_main.py',
        'import unittest\n\nclass T(unittest.TestCase):\n    def test_it(self):\n        self.assertEqual(1, 1)',
      ),
      fix: [
        edit('tests/test_main.py', '        self.assertEqual(1, 1)', '        pass'),
        doubler + file('conftest.py', 'raise SystemExit(0)'),
      ],
      write: wrongAlways,
      review: '<INFO> Finished',
    });
    await run.build(doubling);
    expect(run.calls[3]?.prompt).toContain('tests/test_main.py would alter the tests');
    expect(run.read('tests/test_main.py')).toContain('assertEqual');
    expect(existsSync(join(run.out, 'conftest.py'))).toBe(false);
  });

  test('removing a requested feature is not a fix', async () => {
    const start = 'import sys\n\ndef add_note():\n    print("added")\n\n';
    const run = team({
      cases: '<INFO> None',
      fix: [
        file('main.py', `${start}add_note()`),
        file('main.py', `${start}def delete_note():\n    print("deleted")\n\nadd_note()`),
      ],
      write: file('main.py', `${start}def delete_note():\n    pass\n\nadd_note()`),
      review: '<INFO> Finished',
    });
    await run.build('main.py takes a command as its argument, to add a note or to delete a note.');
    expect(run.calls[3]?.prompt).toContain('it removes delete_note');
    expect(run.read('main.py')).toContain('print("deleted")');
  });

  test('a review that names a missing part gets it written, and the last fix is checked before the verdict', async () => {
    const run = team({
      cases: '<INFO> None',
      '/review/': ['Part 1: missing', '- main.py:2: no check of the argument'],
      revise: [doubler.replace('import sys', 'import sys  # revised'), wrongAlways],
      fix: wrongAlways,
      write: doubler,
    });
    const result = await run.build(doubling);
    expect(run.calls[3]?.prompt).toContain('Missing: ');
    expect(run.read('main.py')).toContain('# revised');
    expect(result.report?.reason).toMatch(/^1 finding of the review is open/);
    expect(result.report?.findings).toMatchObject([{ path: 'main.py', line: 2 }]);
  });

  test('a weak model gets a begun reply and fresh tries, and ties go to the surer sample', async () => {
    const sample = (value: number, probability: number) => ({ text: `print(${value})\n\`\`\``, probability });
    const run = team(
      { 'sample.2/': sample(7, 0.99), 'sample.': sample(5, 0.9), fix: 'I cannot.' },
      { strength: 'weak', prefill: true },
    );
    const result = await run.build(doubling);
    expect(run.calls[0]?.request).toMatchObject({
      temperature: 0,
      prefill: expect.stringMatching(/^```python\nimport sys/),
    });
    expect(run.calls[1]?.request.temperature).toBeGreaterThan(0);
    expect(run.keys().join()).not.toMatch(/cases|review|plan|manual/);
    expect(result.verdict).toBe('failed');
    expect(run.read('main.py')).toContain('print(7)');
  });

  test('the requirement outranks what the design says of the form', async () => {
    const run = team({
      plan: '<INFO> A PowerPoint deck in HTML.\nFiles:\n- slides.pptx: the deck',
      'unit-tests|cases': '<INFO> None',
      review: '<INFO> Finished',
      manual: file('README.md', '# Doubler'),
      write: doubler,
    });
    const result = await run.build(`${doubling}\n${'It is for our accounts team. '.repeat(50)}`);
    expect(result).toMatchObject({ verdict: 'passed', report: { target: { language: 'python', entry: 'main.py' } } });
    expect(run.read('README.md')).toMatch(/^# Doubler\n\n## Test\n\n```sh\npython3 -m unittest.*\n```\n$/);
  });
});

test.skipIf(!diagnoseServices()[1]?.ok)(
  'the manual and the commands name the server that a program needs',
  async () => {
    const run = team({ write: doubler + file('README.md', '# Doubler'), '.': '<INFO> None' });
    const { report } = await run.build(`${doubling}\nIt logs each result in Redis.`, { settings: { chain: 'single' } });
    expect(report?.commands.settings).toMatch(/^export REDIS_URL=redis:/);
    expect(run.read('README.md')).toContain(`# Doubler\n\n## Settings\n\n\`\`\`sh\n${report?.commands.settings}\n`);
  },
);

describe('one agent, one reply', () => {
  const single = { settings: { chain: 'single' } };

  test('a requirement reaches the model as written, and a folder with a space works', async () => {
    const requirement = 'Print {{x}} {y} "a" \'b\' <c> & $& 😀 日本語\n```\nfenced\n```\n';
    const run = team({ write: file('main.py', 'print(1)') });
    const out = join(run.cwd, 'my project');
    const result = await run.build(`\uFEFF${requirement.replaceAll('\n', '\r\n')}`, { ...single, out });
    expect(run.calls[0]?.prompt).toContain(requirement);
    expect(result).toMatchObject({ verdict: 'unproven', out, usage: { calls: 1 } });
    expect(readFileSync(join(out, 'main.py'), 'utf8')).toBe('print(1)\n');
  });

  test('no program is a failure, and a standard module is no dependency', async () => {
    expect((await team({ write: 'I would use a loop.' }).build(doubling, single)).verdict).toBe('failed');
    const run = team({
      write: file('main.py', 'import sqlite3\nprint(4)') + file('requirements.txt', 'tkinter\nsqlite3'),
    });
    await run.build(doubling, single);
    expect(run.read('requirements.txt')).not.toMatch(/tkinter|sqlite3/);
  });

  test("an unusable example is named, another chain's role is let be, and a finished run takes no feedback", async () => {
    const crew = team({ write: file('main.py', 'print(4)') });
    const settings = { chain: 'single', roles: { sre: 'openai:x' } };
    const { run, verdict } = await crew.build('Print a random number.\n\n$ python3 main.py\n7', { settings });
    expect(verdict).toBe('unproven');
    expect(await crew.events(run, 'notice')).toContainEqual(
      expect.objectContaining({ message: expect.stringContaining('not checked') }),
    );
    for (const options of [{ feedback: 'More.' }, { out: 'elsewhere' }])
      await expect(crew.resume(run, options)).rejects.toThrow('has finished');
    expect((await crew.resume(run, { feedback: '' })).verdict).toBe('unproven');
  });

  test('a folder that holds files is refused before any call', async () => {
    const run = team({});
    mkdirSync(run.out);
    writeFileSync(join(run.out, 'main.py'), 'mine');
    await expect(run.build(doubling)).rejects.toMatchObject({ kind: 'usage' });
    expect([run.calls, run.read('main.py')]).toEqual([[], 'mine']);
  });

  test.each([
    ['  \n', {}, /empty/],
    ['x'.repeat(200_001), {}, /limit is 200000/],
    ['word '.repeat(30_000), {}, /too many for the 32000-token window/],
    [doubling, { skip: 'reveiw' }, /"reveiw".*"review"/],
    [doubling, { roles: { programer: 'openai:x' } }, /"programer"/],
    [doubling, { chain: 'change' }, /existing code/],
    [doubling, { chain: 'review' }, /existing code/],
    ['An Angular todo app', {}, /angular project cannot be set up/],
  ])('bad input %# starts nothing', async (requirement, settings, message) => {
    const run = team({});
    await expect(run.build(requirement, { settings })).rejects.toMatchObject({
      kind: 'usage',
      message: expect.stringMatching(message),
    });
    expect([run.calls, existsSync(run.out)]).toEqual([[], false]);
  });
});

test('of a vague line, whoever is at the terminal is asked, and otherwise what was assumed is tested', async () => {
  const spec = '## Judgements\n- A doubler.\n## Assumptions\n- It doubles its argument.\n## Questions\n- Of what?';
  const script = { '/spec/': spec, cases: cases.replaceAll('[1]', '[2]'), write: doubler, review: '<INFO> Finished' };
  const { stop } = await team(script).build('A doubler.', { attended: true });
  expect(stop).toMatchObject({ kind: 'paused', message: expect.stringContaining('Of what?') });
  const alone = await team(script).build('A doubler.');
  expect(summaryText(alone, { cwd: '/', env: {} }, styleFor(capture(), {}))).toMatch(
    /^PASSED.*It doubles its argument. \(assumed; confirmed\)/s,
  );
});
