import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { keepLayers } from '../support/languages.js';
import { file, team } from '../support/team.js';
import { checkOf, follow, reportOf, type, writes } from './support.js';

const example = (command: string, output: string): string => `\n\n\`\`\`\n$ ${command}\n${output}\n\`\`\``;
const json = (run: string): string =>
  `Print the argument and its double as JSON.${example(`${run} 3`, '{"n": 3, "double": 6}')}`;
const prompting = (run: string): string =>
  `An interactive program that keeps asking for a number and shows its double.${example(`echo 3 | ${run}`, 'Double: 6')}`;

test.each([
  {
    name: 'equal JSON in JavaScript',
    requirement: json('node main.js'),
    entry: 'main.js',
    code: 'const n = Number(process.argv[2]);\nconsole.log(JSON.stringify({ double: n * 2, n }));\n',
  },
  {
    name: 'equal JSON in Python',
    requirement: json('python main.py'),
    entry: 'main.py',
    code: 'import json\nimport sys\n\nn = float(sys.argv[1])\nprint(json.dumps({"double": n * 2, "n": n}, indent=2))\n',
  },
  {
    name: 'prompts in JavaScript',
    requirement: prompting('node main.js'),
    entry: 'main.js',
    code: `process.stdout.write('Number? ');
require('node:readline').createInterface({ input: process.stdin }).on('line', (n) => console.log('Double:', n * 2));\n`,
  },
  {
    name: 'prompts in Python, where the input runs out',
    requirement: prompting('python main.py'),
    entry: 'main.py',
    code: 'while True:\n    text = input("Number? ")\n    if text.isdigit():\n        print("Double:", int(text) * 2)\n',
  },
])('delivered tests accept what the checks did, and no wrong answer: $name', async ({ requirement, entry, code }) => {
  const run = team(writes({ [entry]: code }));
  const report = reportOf(await run.build(requirement), 'passed');
  expect(await follow(report, run.out)).toMatch(/Ran 1 test|pass 1\n/);
  writeFileSync(join(run.out, entry), code.replace('* 2', '* 22'));
  expect((await type(report.commands.test, run.out)).all).toMatch(/failures=1|fail 1\n/);
});

test.each([
  [
    'python main.py',
    `from pathlib import Path

with open(Path.home() / "count", "a") as file:
    file.write("x")
    print(f"\\033[32m{file.tell()}\\033[0m")
`,
  ],
  [
    'node main.js',
    `const fs = require('node:fs');
const path = require('node:os').homedir() + '/count';
fs.appendFileSync(path, 'x');
console.log('\\x1b[32m' + fs.statSync(path).size + '\\x1b[0m');
`,
  ],
])("colour is no difference, and the delivered tests of `%s` leave the user's home alone", async (line, code) => {
  const run = team(writes({ [line.split(' ')[1]!]: code }));
  const report = reportOf(await run.build(`Print a green number.${example(line, '1')}`), 'passed');
  const { all } = await type(`HOME='${run.cwd}' ${report.commands.test}`, run.out);
  expect(all).toMatch(/Ran 1 test.*\s+OK|pass 1\n/);
  expect(existsSync(join(run.cwd, 'count'))).toBe(false);
});

const go = 'package main\n\nimport "os"\n\nfunc main() {\n\tos.Stdout.WriteString("hello\\n")\n}\n';
const rust = 'fn main() {\n    println!("hello");\n}\n';

test('another language is written and reported as unproven', async () => {
  const run = team(writes({ 'main.lua': 'print("hello")\n' }));
  const report = reportOf(await run.build('Write a program in Lua that prints hello.'), 'unproven');
  expect(checkOf(report, 'probe:start')?.status).toBe('not-run');
  expect(run.read('main.lua')).toBe('print("hello")\n');
});

for (const [language, tool, entry, code, command] of [
  ['Go', 'go', 'main.go', go, 'go run main.go'],
  ['Rust', 'rustc', 'main.rs', rust, 'rustc main.rs && ./main'],
] as const) {
  test.skipIf(!which.sync(tool, { nothrow: true }))(
    `${language} is checked and repaired by a test command`,
    async () => {
      const run = team(
        writes({ [entry]: code.replace('hello', 'bye') }, { '/fix/': `${entry}\n\`\`\`\n${code}\`\`\`` }),
      );
      await keepLayers(join(run.home, 'cache'));
      const settings = { testCmd: `${command} | grep -x hello` };
      const report = reportOf(
        await run.build(`Write a ${language} program that prints hello.`, { settings }),
        'passed',
      );
      expect(report.reason).toContain('the test command');
      expect(run.read(entry)).toBe(code);
    },
  );
}

const counter = `Print the number of arguments.\nWith no arguments, print zero.\nLog each run to a file.${example('python main.py a b', '2')}`;
const counting = { 'main.py': 'import sys\n\nprint(len(sys.argv) - 1)\n' };

test('the report lists each part of the requirement as confirmed, untested or missing', async () => {
  const review = 'Part 1: present, checked by example:1\nPart 2: present\nPart 3: missing';
  const { report } = await team(writes(counting, { '/review/': review })).build(counter);
  expect(report?.parts).toMatchObject([
    { text: 'Print the number of arguments.', status: 'confirmed', checks: ['example:1'] },
    { text: 'With no arguments, print zero.', status: 'untested', checks: [] },
    { text: 'Log each run to a file.', status: 'missing', checks: [] },
  ]);
});

test('each role is served by its own model', async () => {
  const run = team(writes(counting));
  const served: Record<string, string | undefined> = {};
  const openModel: NonNullable<ReturnType<typeof run.options>['openModel']> = async (choice, context) => {
    const model = await run.options().openModel!(choice, context);
    return {
      ...model,
      async complete(request, options) {
        const answer = await model.complete(request, options);
        served[/cases|write|review/.exec(run.keys().at(-1)!)![0]] = choice.model;
        return answer;
      },
    };
  };
  const settings = { model: 'openai:usual', roles: { programmer: 'ollama:coder', reviewer: 'anthropic:critic' } };
  reportOf(await run.build(counter, { settings, openModel }), 'passed');
  expect(served).toEqual({ cases: 'openai:usual', write: 'ollama:coder', review: 'anthropic:critic' });
});

test('a cost cap on a model with no known price is refused before any call', async () => {
  const run = team(writes(counting), {}, null);
  const refusal = { kind: 'usage', message: expect.stringContaining('price of openai:odd is unknown') };
  await expect(run.build(counter, { settings: { model: 'openai:odd', maxCost: 1 } })).rejects.toMatchObject(refusal);
  expect(run.calls).toEqual([]);
});

test.each([
  {
    name: 'Python',
    program: { 'main.py': 'def double(n):\n    return n * 2\n\n\nprint(double(2))\n' },
    wrong: 'test:tests/test_double.py::Double.test_wrong',
    tests: `from unittest import TestCase

from main import double


class Double(TestCase):
    def test_right(self):
        self.assertEqual(double(1), 2)

    def test_wrong(self):
        self.assertEqual(double(1), 3)
`,
  },
  {
    name: 'JavaScript',
    program: { 'main.js': 'exports.double = (n) => n * 2;\nconsole.log(exports.double(2));\n' },
    wrong: 'test:test/double.test.js::döuble > wrong',
    tests: `const assert = require('node:assert');
const { describe, it } = require('node:test');
const { double } = require('../main.js');

describe('döuble', () => {
  it('right', () => assert.equal(double(1), 2));
  it('wrong', () => assert.equal(double(1), 3));
});
`,
  },
])('a withdrawn $name test is delivered as skipped', async ({ name, program, wrong, tests }) => {
  const path = wrong.split(':')[1]!;
  const run = team(writes(program, { '/cases/': file(path, tests), '/dispute/': `WITHDRAW ${wrong}: twice "1" is 2` }));
  const report = (await run.build(`Write a ${name} program that prints the double of two.`)).report!;
  expect(report.reason).toContain("the Tester's expected results (1 model-written test)");
  expect(await follow(report, run.out)).toMatch(/Ran 2 tests.*skipped=1|pass 1\n.*skipped 1\n/s);
  expect(run.read(path)).toContain('Withdrawn: twice');
});
