import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Report } from '../../src/core/result.js';
import { desk, program } from '../support/desk.js';
import { lacksBrowser } from '../support/lacking.js';
import type { Scripted } from '../support/openai-server.js';
import { edit, repository } from '../support/repository.js';
import { file } from '../support/team.js';

type Line = string | Scripted | ((prompt: string) => string);

/** Each reply is chosen by words of the prompt. A list is used up in order, and its last entry repeats. */
async function served(script: Record<string, Line | Line[]>) {
  const all = { ...script, '<text>': script['<text>'] ?? 'No spec.' };
  const used = new Map<string, number>();
  const at = await desk(({ messages }) => {
    const prompt = messages
      .map(({ content }) => (typeof content === 'string' ? content : JSON.stringify(content)))
      .join('\n');
    const cue =
      Object.keys(all)
        .filter((words) => prompt.includes(words))
        .sort((a, b) => Number(!a) - Number(!b))[0] ?? '';
    const lines = [all[cue as '<text>'] ?? '<INFO> Finished'].flat();
    const line = lines[Math.min(used.get(cue) ?? 0, lines.length - 1)]!;
    used.set(cue, (used.get(cue) ?? 0) + 1);
    return typeof line === 'function' ? line(prompt) : line;
  });
  async function report(args: string[], env = {}): Promise<Report> {
    const { stdout, stderr } = await at.run([...args, ...at.model, '--json'], { env });
    const result = JSON.parse(stdout);
    expect(result.stop, stderr).toBeNull();
    return result.report;
  }
  return { ...at, report, read: (path: string) => readFileSync(join(at.cwd, 'out', path), 'utf8') };
}

const single = async (requirement: string, code: string | Scripted): Promise<Report> =>
  (await served({ '': typeof code === 'string' ? program(code) : code })).report([
    'build',
    requirement,
    '--chain',
    'single',
  ]);
const shown = (...runs: string[][]): string =>
  `\n\n\`\`\`\n${runs.map(([command, output]) => `$ ${command}\n${output}\n`).join('')}\`\`\`\n`;

const median = `Print the median of the numbers that are given as arguments.${shown(['python main.py 3 1 7', '3'])}`;
const rounding = 'import statistics, sys\nprint(round(statistics.median(map(float, sys.argv[1:]))))';

test('a right program passes, by an example that was seen to fail', async () => {
  const report = await single(
    `Add two numbers.${shown(['python main.py 3 4', '7'])}`,
    'import sys\nprint(int(sys.argv[1]) + int(sys.argv[2]))',
  );
  expect(report).toMatchObject({
    verdict: 'passed',
    questions: [],
    parts: [{ status: 'confirmed', checks: ['example:1'] }],
  });
  expect(report.checks[0]?.caught).toEqual({ fault: expect.any(String), path: 'main.py', line: 2 });
});

test('a median that is rounded raises a question, which the summary shows in place of a probability', async () => {
  const { run, model } = await served({
    '': { text: program(rounding), logprob: (token) => (token.includes('round') ? -3 : -0.01) },
  });
  const { code, stdout } = await run(['build', median, '--chain', 'single', '--strict', ...model]);
  expect([code, stdout]).toEqual([1, expect.stringMatching(/^UNPROVEN {2}1 question is open/)]);
  expect(stdout).toMatch(/For `python main.py [\d ]+`, is it `\d+` or `\d+\.5`\? \(main.py:2\)/);
  expect(stdout).not.toContain('sure of');
});

test.each([
  ['', 0],
  [' Say `too many eggs` if there are more than 4.', 1],
])(
  'a rival that words a message otherwise is a question only if the requirement gives the words: %j',
  async (rule, open) => {
    const code = 'import sys\nprint(dict(zip("01234", "abcde")).get(sys.argv[1], "too many eggs"))';
    const token = (text: string, logprob = -0.01, ...others: string[]) => {
      const top_logprobs = [text, ...others].map((token) => ({ token, logprob }));
      return {
        choices: [{ delta: { content: text }, logprobs: { content: [{ token: text, logprob, top_logprobs }] } }],
      };
    };
    const [before = '', after = ''] = program(code).split(' many');
    const ending = { choices: [{ delta: {}, finish_reason: 'stop' }] };
    const chunks = [token(before), token(' many', -1.2, ' few'), token(after), ending];
    const report = await single(`Print a number's letter.${rule}${shown(['python main.py 4', 'e'])}`, { chunks });
    expect(report.questions?.filter(({ answers }) => answers.includes('too few eggs'))).toHaveLength(open);
  },
);

test('the user settles it with one key, the rival takes over, and the answer is delivered as a test', async () => {
  const formatted = 'import statistics, sys\nprint(f"{round(statistics.median(map(float, sys.argv[1:]))):g}")';
  const { run, model, read } = await served({ '': program(formatted) });
  const env = { SUREFOOT_STRENGTH: 'weak' };
  const { stdout, stderr } = await run(['build', median, '--out', 'out', ...model], {
    env,
    terminal: true,
    stdin: '2',
  });
  expect(stderr).toContain('Press 1 or 2');
  expect(stdout).toMatch(/^PASSED.*2 examples/);
  expect(read('main.py')).not.toContain('round');
  expect(read('SPEC.md')).toMatch(/\d\.5/);
});

test('the Tester settles it without knowing whose answer is whose, and the program is mended', async () => {
  const right = 'import statistics, sys\nprint(f"{statistics.median(map(float, sys.argv[1:])):g}")';
  let asked = '';
  const { report, read } = await served({
    'Two programs pass every test': (prompt) => {
      asked = prompt;
      return `1: ${/A:\n```\w*\n\d+\.5/.test(prompt) ? 'A' : 'B'} [1]`;
    },
    'write up to eight tests': '<INFO> None',
    'These tests fail': 'KEEP',
    'Failed check': program(right),
    'Review the program': '<INFO> Finished',
    '': program(rounding),
  });
  const { verdict, reason } = await report(['build', median, '--out', 'out']);
  expect([verdict, reason]).toEqual(['passed', expect.stringContaining("Tester's")]);
  expect(asked).not.toMatch(/round|statistics/);
  expect(read('main.py')).toContain(':g');
});

test('what the Tester finds the requirement to leave open becomes an assumption', async () => {
  const { report } = await served({
    'Two programs pass every test': '1: OPEN',
    'write up to eight tests': '<INFO> None',
    'Review the program': '<INFO> Finished',
    '': program(rounding),
  });
  const { verdict, spec, questions } = await report(['build', median]);
  expect([verdict, questions, spec?.assumptions.at(-1)]).toEqual([
    'passed',
    [],
    expect.stringMatching(/^`python main.py .* prints `\d+`/),
  ]);
});

test.each([
  [
    'always prints Saturday',
    `Print the weekday of a date.${shown(['python main.py 2024-01-06', 'Saturday'])}`,
    'print("Saturday")',
  ],
  [
    'prints both answers',
    `An interactive program that asks for a year and says whether it is a leap year.${shown(['echo 2024 | python main.py', 'leap'])}${shown(['echo 2023 | python main.py', 'not leap'])}`,
    'input("Year: ")\nprint("leap")\nprint("not leap")',
  ],
])('an example confirms nothing of a program that %s', async (_name, requirement, code) => {
  const { verdict, reason, parts } = await single(requirement, code);
  expect([verdict, reason]).toEqual(['unproven', expect.stringContaining('the same whatever it is given')]);
  expect(parts.map(({ status }) => status)).not.toContain('confirmed');
});

test('an example of one line is grown, which shows an empty line after each', async () => {
  const requirement = `Print each line of standard input in capitals.${shown(['echo hi | python main.py', 'HI'])}`;
  const filter = (end: string) =>
    single(requirement, `import sys\nfor line in sys.stdin:\n    print(line.upper()${end})`);
  expect(await filter('')).toMatchObject({
    verdict: 'unproven',
    questions: [{ answers: ['HI\n\nHIHI\n\nHI', 'HI\nHIHI\nHI'] }],
  });
  expect((await filter(', end=""')).verdict).toBe('passed');
});

const calculator = `A calculator.\n\n- \`add A B\` prints the sum.\n- \`mul A B\` prints the product.${shown(['python main.py add 3 4', '7'])}`;
const adding =
  'import sys\nop, a, b = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])\nif op == "add":\n    print(a + b)';

test.each([
  ['missing', adding, /^1 part of the requirement is missing \("`mul A B`/],
  [
    'never run',
    `${adding}\nelif op == "mul":\n    print(a * b)`,
    /^No check confirms "`mul A B`.*No check would notice a fault at main.py:6/,
  ],
])('a command that was asked for and is %s leads the reason', async (_name, code, reason) => {
  expect(await single(calculator, code)).toMatchObject({ verdict: 'unproven', reason: expect.stringMatching(reason) });
});

test('a part is not confirmed while its own example fails', async () => {
  const report = await single(
    `Add two numbers.${shown(['python main.py 3 4', '7'])}${shown(['python main.py 2 2', '4'])}`,
    'import sys\nprint(int(sys.argv[1]) * 2)',
  );
  expect([report.verdict, report.parts[0]?.status]).toEqual(['failed', 'unassessed']);
});

test('a program that only says that its file is missing has not been seen to start', async () => {
  const code = 'try:\n    print(len(open("sales.csv").readlines()))\nexcept OSError:\n    print("sales.csv not found")';
  const { verdict, checks } = await single('Read sales.csv and print how many rows it has.', code);
  expect([verdict, checks.find(({ kind }) => kind === 'start')?.status]).toEqual(['unproven', 'not-run']);
});

const fee = `Print the fee for an amount: a tenth of it, but \`free\` for nothing and at most 50.${shown(['python main.py 120', '12'])}`;
const charging = 'import sys\nn = int(sys.argv[1])\nprint("free" if n == 0 else min(50, n // 10))';

test('a revision that drops stated rules is undone, and the open finding counts', async () => {
  const { report, read } = await served({
    'write up to eight tests': '<INFO> None',
    'Review the program': '- main.py:2: `n` is a poor name.',
    'poor name': program('import sys\namount = int(sys.argv[1])\nprint(amount // 10)'),
    '': program(charging),
  });
  const { verdict, reason } = await report(['build', fee, '--out', 'out', '--skip', 'challenge']);
  expect([verdict, reason, read('main.py')]).toEqual([
    'unproven',
    expect.stringMatching(/^1 finding of the review is open/),
    `${charging}\n`,
  ]);
});

test('a test that the Tester has looked at again, and that still fails, fails the program', async () => {
  const { report } = await served({
    'write up to eight tests': '```\n# [1] the cap\n$ python3 main.py 900\n50\n```',
    'These tests fail': 'KEEP',
    '': program('import sys\nprint(int(sys.argv[1]) // 10)'),
  });
  expect((await report(['build', fee, '--effort', 'low'])).verdict).toBe('failed');
});

const days = {
  'days.py': 'def before(day):\n    return day\n\n\ndef after(day):\n    return day\n',
  'tests/test_days.py': 'from days import *\n\n\ndef test_today():\n    assert before(0) <= 0\n',
};
const mendBefore = edit('days.py', 'def before(day):\n    return day', 'def before(day):\n    return day - 1');

test('of two functions to mend, one whose test cannot fail is not confirmed', async () => {
  const tests = (after: string) =>
    file(
      'tests/test_new.py',
      `from days import *\n\n\ndef test_before():\n    assert before(5) == 4\n\n\ndef test_after():\n    assert after(5) ${after}`,
    );
  const change = async (after: string, fix: string) =>
    (
      await served({
        'Before the code is changed': tests(after),
        'The parts of the request': '<INFO> Finished',
        '': fix,
      })
    ).report([
      ...['change', 'before() must give the day before. after() must give the day after.'],
      ...['--repo', repository(days).dir, '--skip', 'spec'],
    ]);
  expect(await change("!= 'tomorrow'", mendBefore)).toMatchObject({
    verdict: 'unproven',
    reason: expect.stringMatching(/^No check confirms "after/),
  });
  const mendAfter = edit('days.py', 'def after(day):\n    return day', 'def after(day):\n    return day + 1');
  expect((await change('== 6', mendBefore + mendAfter)).verdict).toBe('passed');
});

test('a change that deletes the failing test does not pass', async () => {
  const failing = {
    ...days,
    'tests/test_days.py': `${days['tests/test_days.py']}\n\ndef test_after():\n    assert after(5) == 6\n`,
  };
  const reply = `${mendBefore}${edit('tests/test_days.py', 'def test_after():\n    assert after(5) == 6', 'def test_before():\n    assert before(3) == 2')}DELETE tests/test_days.py: test_after\n`;
  const { report } = await served({ '': reply });
  const args = [
    'change',
    'Mend the days. Add a test for it.',
    '--repo',
    repository(failing).dir,
    '--chain',
    'change-single',
    '--edit-tests',
  ];
  expect(await report(args)).toMatchObject({
    verdict: 'failed',
    weakened: [{ path: 'tests/test_days.py', test: 'test_after', how: 'deleted' }],
  });
});

test.skipIf(await lacksBrowser())(
  'tests of its logic confirm nothing of a page, whatever the Reviewer says',
  async () => {
    const page =
      file('index.html', '<!DOCTYPE html>\n<canvas></canvas>\n<script src="snake.js"></script>') +
      file(
        'snake.js',
        'function turn(key) {\n  return key === "w" ? "up" : "down";\n}\nif (typeof module !== "undefined") module.exports = { turn };',
      );
    const logic = `const { test } = require('node:test');\nconst { equal } = require('node:assert');\nconst { turn } = require('../snake.js');\ntest('[2] W and S', () => equal(turn('w'), 'up'));`;
    const { report } = await served({
      '<text>': '## Behaviours\n- Make Snake as a web page.\n- WASD steer.',
      'Write tests that use it': file('test/logic.test.js', logic),
      'Review the program': 'PART 2: present, checked by test:test/logic.test.js::[2] W and S\n<INFO> Finished',
      '': page,
    });
    const { verdict, reason, parts } = await report([
      'build',
      'Make Snake as a web page. WASD steer.',
      '--skip',
      'plan,art,manual',
    ]);
    expect([verdict, reason, parts[1]?.status]).toEqual([
      'unproven',
      expect.stringContaining('as a user does'),
      'untested',
    ]);
  },
);
