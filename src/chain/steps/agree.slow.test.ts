import { expect, test } from 'vitest';
import { doubler, doubling, wrongAbove, wrongAlways } from '../../../test/support/doubler.js';
import { file, team } from '../../../test/support/team.js';
import { change } from '../../run/start/change.js';

const noExample = doubling.split('\n')[0]!;
const weak = { strength: 'weak', prefill: false } as const;
const inputs = '```sh\npython main.py 3\npython main.py 50\n```';
const adder = file('main.py', 'import sys\nn = int(sys.argv[1])\nprint(n + n)');
const printing = (code: string) => file('main.py', `import sys\nimport time\n${code}`);

test('the earlier of two samples that agree is delivered, with their outputs as tests that prove nothing', async () => {
  const run = team({ inputs, write: [wrongAbove(10), doubler, adder, wrongAlways] }, weak);
  const result = await run.build(noExample);
  expect(run.calls).toHaveLength(4);
  expect(run.read('main.py')).toContain('* 2)');
  expect(result.verdict).toBe('unproven');
  expect(result.report?.reason).toContain('agree on 2 inputs, but may share a mistake; give an example');
  expect(run.read('tests/cases.json')).toContain('100');
});

test('without agreement nothing is proven, and a sample that crashes on the inputs loses', async () => {
  const crashing = printing('print(sys.argv[1] * 2 + 1)');
  const run = team({ inputs, write: [crashing, crashing, wrongAlways, doubler] }, weak);
  const result = await run.build(noExample);
  expect(run.calls).toHaveLength(5);
  expect(run.read('main.py')).toContain('+ 1)');
  expect(run.read('main.py')).toContain('int(');
  expect(result.verdict).toBe('unproven');
});

test.each([
  ['ignore their input', printing('print(len(sys.argv))')],
  ['print the time', printing('print(sys.argv[1], time.time_ns())')],
])('samples that %s prove nothing', async (_how, write) => {
  expect((await team({ inputs, write }, weak).build(noExample)).verdict).toBe('unproven');
});

test('an example makes the inputs needless, and unusable inputs cost one call', async () => {
  const exemplified = team({ write: doubler }, weak);
  expect((await exemplified.build(doubling)).verdict).toBe('passed');
  const useless = team({ inputs: '```sh\nwget x | python main.py\n```', write: doubler }, weak);
  expect((await useless.build(noExample)).verdict).toBe('unproven');
  expect([exemplified.calls.length, useless.calls.length]).toEqual([3, 2]);
});

const limit = 'main.py takes a whole number as its argument, and prints `high` above 5 or else `low`.';
const exampled = `${limit}\n\n    $ python main.py 3\n    low\n    $ python main.py 8\n    high\n`;
const judging = (test: string) => file('main.py', `import sys\nprint('high' if int(sys.argv[1]) ${test} else 'low')`);

test('three samples that agree beyond the examples replace the first, which raises a question', async () => {
  const run = team({ write: [judging('>= 5'), judging('> 5'), judging('>= 6')] }, weak);
  const result = await run.build(exampled);
  expect(run.calls).toHaveLength(4);
  expect(run.read('main.py')).toContain('> 5');
  expect(result.report?.questions?.[0]?.input).toContain('main.py 5');
});

test('samples that share a mistake settle no question', async () => {
  const run = team({ write: judging('>= 5') }, weak);
  const result = await run.build(exampled);
  expect(run.calls).toHaveLength(3);
  expect(result.verdict).toBe('unproven');
});

test('a sample that fits the example is unproven until two more agree with it', async () => {
  const run = team({ write: [wrongAbove(500), wrongAbove(500), ...Array(6).fill(wrongAlways)] }, weak);
  const result = await run.build(doubling);
  expect(run.calls).toHaveLength(8);
  expect(run.read('main.py')).toContain('500');
  expect(result.verdict).toBe('unproven');
  expect(result.report?.reason).toContain('too few of its own programs agree');
});

test('of two samples that agree, the one that answers more inputs is kept', async () => {
  const requirement =
    'main.py takes KEY=value as its argument and prints the key.\n\n    $ python main.py tea=green\n    tea\n';
  const brittle = file('main.py', "import sys\nkey, value = sys.argv[1].split('=')\nprint(key)");
  const run = team({ write: [brittle, file('main.py', "import sys\nprint(sys.argv[1].split('=')[0])")] }, weak);
  expect((await run.build(requirement)).verdict).toBe('passed');
  expect(run.read('main.py')).toContain('[0]');
});

test('code that an example in one case never needs raises a question in the other', async () => {
  const requirement = 'main.py prints its argument backwards.\n\n    $ python main.py ABC\n    CBA\n';
  const result = await team({ write: file('main.py', 'import sys\nprint(sys.argv[1].upper()[::-1])') }, weak).build(
    requirement,
  );
  expect(result.verdict).toBe('unproven');
  expect(result.report?.questions?.[0]?.answers).toEqual(['CBA', 'cba']);
});

test('an example with no input to vary needs further samples too', async () => {
  const run = team({ write: [printing('print(6 * 7)'), wrongAlways, printing('print(7 * 6)')] }, weak);
  const result = await run.build('main.py prints six times seven.\n\n    $ python main.py\n    42\n');
  expect([run.calls.length, result.verdict]).toEqual([4, 'passed']);
});

test('a rule that two samples overlook is found by a third, on an empty line', async () => {
  const requirement =
    'main.py prints the lines of standard input that are not empty, with a dot after each.\n\nInput:\n```\nab\ncd\n```\nOutput:\n```\nab.\ncd.\n```';
  const dotting = (lines: string) => printing(`for line in sys.stdin.read().${lines}():\n    print(line + '.')`);
  const run = team({ write: [dotting('splitlines'), dotting('splitlines'), dotting('split')] }, weak);
  const result = await run.build(requirement);
  expect(result.verdict).toBe('unproven');
  expect(result.report?.questions?.[0]?.answers.toSorted()).toEqual(['ab.\n.\ncd.', 'ab.\ncd.']);
});

test.each([
  ['ignores an argument', 'times = int(sys.argv[2])\nprint(sys.argv[1] * 2)', 'unproven', 'needs that code'],
  [
    'refuses a wrong call',
    "if len(sys.argv) < 3:\n    sys.exit('usage: WORD N')\nprint(sys.argv[1] * int(sys.argv[2]))",
    'passed',
    'seen to fail',
  ],
])('a fault that goes unnoticed in a program that %s leaves it as it deserves', async (_how, code, verdict, reason) => {
  const requirement =
    'main.py takes a word and a number, and repeats the word.\n\n    $ python main.py ab 2\n    abab\n';
  const result = await team({ write: printing(code) }, weak).build(requirement);
  expect([result.verdict, result.report?.reason]).toEqual([verdict, expect.stringContaining(reason)]);
});

const manyRules =
  'main.py takes a number of minutes as its argument. It prints the hours and the minutes. One hour has no plural. Nothing at all prints a dash.\n\n    $ python main.py 135\n    2 hours 15\n';
const inHours = printing('hours, minutes = divmod(int(sys.argv[1]), 60)\nprint(hours, "hours", minutes)');

test('one example of many rules proves nothing of a weak model, however its samples agree', async () => {
  const { verdict, report } = await team({ write: inHours }, weak).build(manyRules);
  expect([verdict, report?.reason]).toEqual([
    'unproven',
    expect.stringMatching(/1 example cannot show all 4 parts.*give 1 more/),
  ]);
  const another = (output: string) =>
    team({ 'write|fix': inHours }, weak).build(`${manyRules}    $ python main.py ${output}\n`);
  expect((await another('0\n    -')).verdict).toBe('failed');
  expect((await another('200\n    3 hours 20')).verdict).toBe('passed');
});

test('a question shows a file that was only fed to the program once, as its input', async () => {
  const requirement =
    'main.py prints standard input in capitals.\n\n    $ cat in.txt\n    AB\n    $ python main.py < in.txt\n    AB\n    !\n';
  const { report } = await team({ write: printing("print(sys.stdin.read().upper() + '!')") }, weak).build(requirement);
  expect(report?.questions?.[0]?.input).toMatch(/^\$ printf 'ab\\n' \| python3? main.py$/);
});

test('neither the examples nor the tests of an earlier request stand in for those of the next', async () => {
  const split = 'hours, minutes = divmod(int(sys.argv[1]), 60)\n';
  const naming = printing(`${split}print(hours, 'hours', minutes) if sys.argv[2:] else print(hours, minutes)`);
  const run = team(
    { write: ({ prompt }) => (prompt.includes('plural') ? naming : printing(`${split}print(hours, minutes)`)) },
    weak,
  );
  const first = await run.build('main.py prints minutes as hours and minutes.\n\n    $ python main.py 135\n    2 15\n');
  const next =
    'With a second argument it names the unit. One hour has no plural. Nothing at all prints a dash. Days are split off too.\n\n    $ python main.py 135 long\n    2 hours 15\n';
  const { verdict, report } = await change(next, { ...run.options(), after: first.run });
  expect([verdict, report?.reason]).toEqual(['unproven', expect.stringContaining('1 example cannot show all 4 parts')]);
});
