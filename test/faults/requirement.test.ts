import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Report } from '../../src/core/result.js';
import { desk, program } from '../support/desk.js';
import type { Respond } from '../support/openai-server.js';
import { repository } from '../support/repository.js';

const fenced = (text: string): string => `\n\n\`\`\`\n${text}\n\`\`\`\n`;
const adding = (result: string): string =>
  `import sys\n\n\ndef add(a, b):\n    return a + b\n\n\nif __name__ == "__main__":\n    print(${result})`;
const adder = adding('add(int(sys.argv[1]), int(sys.argv[2]))');
const joiner = adder.replace('a + b', 'int(f"{a}{b}")');
const totaller = adding('"Total:", add(int(sys.argv[1]), int(sys.argv[2]))');
const examplesOf = ({ checks }: Report): string[] =>
  checks.filter(({ source }) => source === 'example').map(({ status }) => status);

async function built(requirement: string, code: string) {
  const { build } = await desk(() => program(code));
  const { stdout, stderr } = await build([requirement, '--json']);
  return { report: JSON.parse(stdout).report as Report, told: stderr.replace(/\s+/g, ' ') };
}

/** Plays the default chains: `spec` answers the CTO, `code` the Programmer, and all the others have nothing to add. */
const playing =
  (spec: (text: string) => string, code: (prompt: string) => string): Respond =>
  ({ messages }) => {
    const prompt = messages.map(({ content }) => content).join('\n');
    const text = /<text>\n([\s\S]*?)\n<\/text>/.exec(prompt)?.[1];
    if (text !== undefined) return spec(text);
    if (prompt.includes('You are the Software Test Engineer')) return '<INFO> None';
    return prompt.includes('You are the Programmer') ? code(prompt) : '<INFO> Finished';
  };

describe('the stack', () => {
  test.each([
    ['Write a calculator in Java.', 'java'],
    ['write a calculator in go', 'go'],
    ['Make a Snake game in HTML', 'web'],
    ['Erstelle eine Webseite mit einem Zähler.', 'web'],
  ])('%j is not written in Python', async (requirement, language) => {
    const { build, server } = await desk(() => 'No.');
    const { stdout } = await build([requirement, '--json']);
    expect(JSON.parse(stdout).report.target.language).toBe(language);
    expect(JSON.stringify(server.requests)).not.toContain('main.py');
  });

  test('Next.js with PostgreSQL asks for its packages, and is no Python command', async () => {
    const { run, model, server } = await desk(
      playing(
        () => 'No.',
        () => 'No.',
      ),
    );
    const { stdout, stderr } = await run(['build', 'A blog with Next.js and PostgreSQL.', '--effort', 'low', ...model]);
    expect(stdout + stderr).toContain('create-next-app');
    expect(JSON.stringify(server.requests)).not.toContain('main.py');
  });

  test('Python by default is said', async () => {
    expect((await built('Add two numbers.', adder)).told).toContain('No language is named, so it is written in Python');
  });

  test('a model reads it in any language, with the examples', async () => {
    const requirement = 'Napisz w Node kalkulator, który dodaje dwie liczby. Dla 3 i 4 wypisuje 7. Dziękuję!';
    const spec = `## Stack\n- language: javascript\n- kind: command\n## Behaviours\n- dodaje dwie liczby\n## Judgements\n- Napisz w Node kalkulator\n## Background\n- Dziękuję!\n## Examples\n- Dla 3 i 4 wypisuje 7.${fenced('$ program 3 4\n7')}## Assumptions\n- Liczby są argumentami.`;
    const { run, model, cwd } = await desk(
      playing(
        () => spec,
        () => 'main.js\n```js\nconsole.log(process.argv[2] + process.argv[3]);\n```',
      ),
    );
    const { stdout, stderr } = await run(['build', requirement, '--json', '--out', 'out', '--effort', 'low', ...model]);
    const { report } = JSON.parse(stdout);
    expect([report.target.entry, examplesOf(report), report.verdict]).toEqual(['main.js', ['fail'], 'failed']);
    expect(stderr).toContain('Assumed: Liczby są argumentami.');
    expect(readFileSync(join(cwd, 'out/SPEC.md'), 'utf8')).toContain('1. dodaje dwie liczby');
  });
});

describe('examples', () => {
  test.each([
    ['a table', 'Write main.py, which adds its arguments.\n\n| Input | Output |\n|---|---|\n| 3 4 | 7 |'],
    ['an arrow', `Add.${fenced('python main.py 3 4  # => 7')}`],
    ['a doctest', `Write main.py with a function add(a, b).${fenced('>>> add(3, 4)\n7')}`],
    ['PowerShell', `Add.${fenced('PS C:\\> python .\\main.py 3 4\n7\nPS C:\\>')}`],
    ['"should print"', 'Add. `python main.py 3 4` should print 7.'],
    ['Spanish labels', 'Escribe main.py, que suma sus dos argumentos.\n\nEntrada: 3 4\nSalida: 7'],
    [
      'prose beside a database',
      'The database stores versions as integers. Write main.py, which adds. For example, `python main.py 3 4` prints `7`.',
    ],
  ])('one in %s fails a wrong program', async (_name, requirement) => {
    const { report } = await built(requirement, joiner);
    expect(report.checks.find(({ source }) => source === 'example')?.detail).toMatch(/Expected:\s+7\s+Got:\s+34/);
    expect(report.verdict).toBe('failed');
  });

  test.each([
    ['a + b', 'pass'],
    ['a - b', 'fail'],
  ])('calls of a JavaScript function that returns %s %s', async (body, status) => {
    const { build } = await desk(() => `main.js\n\`\`\`js\nexport const add = (a, b) => ${body};\n\`\`\``);
    const { stdout } = await build([
      `Write main.js, exporting add(a, b).${fenced("add(3, 4) // => 7\nadd('a', 'b') // => 'ab'")}`,
      '--json',
    ]);
    expect(examplesOf(JSON.parse(stdout).report)).toEqual([status]);
  });

  test('a name that looks like a file is checked as text', async () => {
    const requirement =
      'Write main.py. `python main.py abc` gives `ABC`. `python main.py report.txt` gives `REPORT_TXT`.';
    expect(examplesOf((await built(requirement, 'import sys\nprint(sys.argv[1].upper())')).report)).toEqual([
      'pass',
      'fail',
    ]);
  });

  test('an idle prompt is no output', async () => {
    const { report } = await built(`Add.${fenced('me@box:~/calc$ python main.py 3 4\n7\nme@box:~/calc$')}`, adder);
    expect(examplesOf(report)).toEqual(['pass']);
  });

  test.each([
    ['a sentence right after it', 'Add.\n$ python main.py 3 4\n7\n请支持负数', adder, 'where its output ends'],
    [
      'chance',
      `Print a new UUID.${fenced('$ python main.py\n1b9d6bcd-bbfd-4b2d-9b5d-ab8dfbbd4bed')}`,
      'import uuid\nprint(uuid.uuid4())',
      'chance',
    ],
  ])('one with %s fails no right program, and the user is told', async (_name, requirement, code, reason) => {
    const { report, told } = await built(requirement, code);
    expect(report.verdict).toBe('unproven');
    expect(told).toMatch(new RegExp(`This example is not checked, since .*${reason}`));
  });

  test.each([
    'Speed main.py up. `3 4` gives `7` as before.',
    `Make main.py read its settings from config.yaml.${fenced('$ python main.py 3 4\n7')}`,
  ])('a change is held to %j', async (request) => {
    const repo = repository({ 'main.py': `${adder}\n`, 'config.yaml': 'a: 1\n' });
    const { change } = await desk(() => program(joiner));
    const { stdout } = await change(request, repo.dir, '--chain', 'change-single');
    const { report } = JSON.parse(stdout);
    expect([examplesOf(report), report.verdict]).toEqual([['fail'], 'failed']);
    expect(Object.keys(report.snapshot)).toEqual(['main.py']);
  });

  test("a call of a class's method finds the file that defines the class", async () => {
    const shape = (factor: number): string =>
      `class Square:\n    @staticmethod\n    def rim(side):\n        return ${factor} * side\n`;
    const repo = repository({ 'shapes.py': shape(3) });
    const { change } = await desk(() => `shapes.py${fenced(shape(4))}`);
    const { stdout } = await change(
      `Mend shapes.py.${fenced('>>> Square.rim(2)\n8')}`,
      repo.dir,
      '--chain',
      'change-single',
    );
    expect(examplesOf(JSON.parse(stdout).report)).toEqual(['pass']);
  });
});

test.each([
  ['runs in TypeScript', '', 'pass'],
  ['is not run where its file cannot be loaded alone', 'window.addEventListener("load", () => {});\n', 'not-run'],
])('a call of existing code %s', async (_name, opening, status) => {
  const source = (body: string): string =>
    `${opening}export function withBase(path: string): string {\n  return ${body};\n}\n`;
  const repo = repository({ 'package.json': '{"type": "module"}', 'src/utils.ts': source('path') });
  const { run, model } = await desk(() => `src/utils.ts${fenced(source('"/a" + path'))}`);
  const request = 'Add the base in src/utils.ts. `withBase("/b")` should return `/a/b`.';
  const { stdout } = await run(['change', request, '--repo', repo.dir, '--chain', 'change-single', '--json', ...model]);
  expect(examplesOf(JSON.parse(stdout).report)).toEqual([status]);
});

test('a transcript that shows the fault is not held against its fix', async () => {
  const repo = repository({ 'main.py': `${joiner}\n` });
  const { run, model } = await desk(() => program(adder));
  const request = `The sum is wrong.${fenced('$ python main.py 3 4\n34')}`;
  const { stdout, stderr } = await run([
    'change',
    request,
    '--repo',
    repo.dir,
    '--chain',
    'change-single',
    '--json',
    ...model,
  ]);
  expect(JSON.parse(stdout).verdict).toBe('unproven');
  expect(stderr.replace(/\s+/g, ' ')).toContain('it seems to show the fault');
});

describe('a later word', () => {
  const requirement = `Write main.py. It prints the sum of its arguments.${fenced('$ python main.py 3 4\n7')}`;
  const coding = (prompt: string): string => program(prompt.includes('Total: 7') ? totaller : adder);

  test('as feedback rewords the example, even if no model reads it', async () => {
    const { run, model, cwd } = await desk(playing(() => 'No.', coding));
    const args = ['build', requirement, '--interactive', '--json', '--out', 'out', '--effort', 'low', ...model];
    const { run: id } = JSON.parse((await run(args)).stdout);
    await run(['resume', id, '--approve']);
    await run(['resume', id, '--feedback', 'print `Total: 7`']);
    const { stdout, stderr } = await run(['resume', id, '--approve', '--json']);
    expect(examplesOf(JSON.parse(stdout).report)).toEqual(['pass']);
    expect(readFileSync(join(cwd, 'out/main.py'), 'utf8')).toContain('Total:');
    expect(stderr.replace(/\s+/g, ' ')).toContain('Your later word "print `Total: 7`" replaces');
  });

  test('as the next request replaces a part and an example of the delivered spec', async () => {
    const request = 'Put a label before the sum: for 3 and 4 it is now Total: 7.';
    const spec = `## Behaviours\n- Put a label before the sum\n## Examples\n- for 3 and 4 it is now Total: 7${fenced('$ program 3 4\nTotal: 7')}## Replaces\n- Part 2: Put a label before the sum`;
    const { run, change, model, cwd, server } = await desk(playing(() => spec, coding));
    await run(['build', requirement, '--out', 'out', '--effort', 'low', ...model]);
    const path = join(cwd, 'out/SPEC.md');
    writeFileSync(path, `${readFileSync(path, 'utf8')}\n## Ideas\n\nA dark mode.\n`);
    const { stdout, stderr } = await change(request, 'out', '--apply', '--effort', 'low');
    const { report } = JSON.parse(stdout);

    expect(JSON.stringify(server.requests)).toContain('Part 2: It prints the sum of its arguments.');
    expect(report.checks.filter(({ status }: { status: string }) => status === 'fail')).toEqual([]);
    expect(examplesOf(report)).toEqual(['pass']);
    expect(stderr.replace(/\s+/g, ' ')).toContain('replaces "It prints the sum of its arguments."');
    const extended = readFileSync(path, 'utf8');
    expect(extended).toMatch(
      /1\. Write main\.py\.[\s\S]*3\. Put a label before the sum[\s\S]*Total: 7[\s\S]*A dark mode\./,
    );
    expect(extended).not.toContain('It prints the sum');
    expect(readFileSync(join(cwd, 'out/tests/cases.json'), 'utf8')).toMatch(/"Total: 7\\n"/);
  });

  test('as an edit of the spec is what the next change is held to', async () => {
    const { run, change, model, cwd } = await desk(playing(() => 'No.', coding));
    await run(['build', requirement, '--out', 'out', '--effort', 'low', ...model]);
    const path = join(cwd, 'out/SPEC.md');
    writeFileSync(path, readFileSync(path, 'utf8').replace(/^( +)7$/m, '$1Total: 7'));
    const { stdout } = await change('Follow the spec.', 'out', '--apply', '--effort', 'low');
    const { report } = JSON.parse(stdout);
    expect([examplesOf(report), report.verdict === 'failed']).toEqual([['pass'], false]);
    expect(readFileSync(join(cwd, 'out/tests/cases.json'), 'utf8').match(/"stdout": .*/g)).toEqual([
      '"stdout": "Total: 7\\n"',
    ]);
  });

  test('answers the questions of a vague line', async () => {
    const spec = (text: string): string =>
      text === 'A calculator.'
        ? '## Behaviours\n- A calculator.\n## Assumptions\n- It multiplies.\n## Questions\n- Which operation?'
        : '## Behaviours\n- It adds.\n## Replaces\n- Assumption 1: It adds.';
    const { run, model } = await desk(playing(spec, coding));
    const args = [
      'build',
      'A calculator.',
      '--interactive',
      '--json',
      '--effort',
      'low',
      '--skip',
      'design-approval,acceptance',
    ];
    const asked = await run([...args, ...model]);
    expect(asked.stdout).toContain('Which operation?');
    const { stdout } = await run(['resume', JSON.parse(asked.stdout).run, '--feedback', 'It adds.', '--json']);
    expect(JSON.parse(stdout).report.spec).toMatchObject({
      parts: [{ text: 'A calculator.' }, { text: 'It adds.' }],
      assumptions: [],
      questions: [],
    });
  });
});
