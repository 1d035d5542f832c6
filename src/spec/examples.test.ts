import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Target } from '../core/task.js';
import { readExamples } from './examples.js';

const findExamples = (text: string, target: Target) => readExamples(text, target).examples.map((one) => one.case);
const command: Target = { language: 'python', entry: 'main.py', kind: 'command' };
const fenced = (text: string): string => `\n\n\`\`\`\n${text}\n\`\`\`\n`;
const stepsOf = (requirement: string, target = command) => findExamples(requirement, target).map(({ steps }) => steps);
const sum = { command: 'python main.py 3 4', stdout: '7\n' };

describe('finds', () => {
  it.each([
    ['a fence', `Add.${fenced('$ python main.py 3 4\n7')}`],
    ['an indented block', 'Add.\n\n    $ python main.py 3 4\n    7\n\nThat is all I need from it.'],
    ['an indent straight under a sentence', 'Add, like so:\n  $ python main.py 3 4\n  7\nThanks.'],
    ['bare lines', 'Add.\n$ python main.py 3 4\n7\n\nNegative numbers are allowed.'],
    ['a BOM and CRLF', '\uFEFF$ python main.py 3 4\r\n7\r\n'],
    ['a fence in a list', '- Add:\n  ```sh\n  $ python main.py 3 4\n  7\n  ```'],
    ['a > prompt', fenced('> python main.py 3 4\n7')],
    ['a % prompt', fenced('% python main.py 3 4\n7')],
    ['a full prompt', fenced('(venv) ann@box:~/sum$ python main.py 3 4\n7')],
    ['set-up and usage lines above it', fenced('$ python main.py <a> <b>\n$ pip install x\n$ python main.py 3 4\n7')],
    ['prose', 'It adds. `python main.py 3 4` prints `7`.'],
    ['a repeat', `For example, \`python main.py 3 4\` prints \`7\`.${fenced('$ python main.py 3 4\n7')}`],
    ['a command as the input', 'Input: `python main.py 3 4`\nOutput: `7`'],
  ])('one example in %s', (_name, requirement) => {
    expect(stepsOf(requirement)).toEqual([[sum]]);
  });

  it("an example that gives today's date itself", () => {
    expect(stepsOf("It takes today's date and prints the year. `python main.py 2031-03-04` prints `2031`.")).toEqual([
      [{ command: 'python main.py 2031-03-04', stdout: '2031\n' }],
    ]);
  });

  it('an example whose output looks like the name of a file', () => {
    expect(
      stepsOf('It prints the name of the backup. For example, `python main.py a.txt` prints `a.old.txt`.'),
    ).toEqual([[{ command: 'python main.py a.txt', stdout: 'a.old.txt\n' }]]);
  });

  it('input files, output files and exit codes', () => {
    const text = '$ cat a.txt\nx\n\ny\n$ ./main.py a.txt b.txt\n$ echo $?\n3\n$ cat b.txt\nX';
    expect(findExamples(fenced(text), command)).toEqual([
      {
        id: 'example:1',
        source: 'example',
        title: 'Example 1: python3 main.py a.txt b.txt',
        files: { 'a.txt': 'x\n\ny\n' },
        steps: [
          { command: 'python3 main.py a.txt b.txt', exit: 3 },
          { command: 'cat b.txt', stdout: 'X\n' },
        ],
      },
    ]);
  });

  it('pipes, here-documents and quotes that span lines', () => {
    const text = `$ echo a | python main.py\nA\n$ python main.py <<EOF\n> b\n> EOF\nB\n$ echo 'c\nd' | python main.py\nC`;
    expect(stepsOf(`It reads standard input.${fenced(text)}`)).toEqual([
      [
        { command: 'echo a | python main.py', stdout: 'A\n' },
        { command: 'python main.py', stdin: 'b\n', stdout: 'B\n' },
        { command: "echo 'c\nd' | python main.py", stdout: 'C\n' },
      ],
    ]);
  });

  it.each([
    ['blocks', `It reads stdin.\n\nInput:${fenced('1 2')}Output:${fenced('3')}`],
    ['code spans', 'It reads stdin.\n\n**Input:** `1 2`\n**Output:** `3`'],
    ['one line', 'It reads stdin.\n\n- Input: 1 2 -> Output: 3'],
    ['lines under the labels', 'It reads stdin.\n\nSample Input\n1 2\n\nSample Output\n3'],
  ])('a pair in %s', (_name, requirement) => {
    expect(stepsOf(requirement)).toEqual([[{ command: 'python3 main.py', stdin: '1 2\n', stdout: '3\n' }]]);
  });

  it('all of a right-aligned output', () => {
    expect(stepsOf('Input:\n  1 2\nOutput:\n   3\n  10\n')[0]?.[0]?.stdout).toBe(' 3\n10\n');
  });

  it('no expected output in what may be a remark', () => {
    const text = fenced('$ python main.py 1 1\n2\n# larger\n$ python main.py 3 4\n7');
    expect(stepsOf(text)).toEqual([[{ command: 'python main.py 1 1' }, sum]]);
  });

  it('a pair as arguments, where the prose counts them', () => {
    expect(stepsOf('It takes two arguments.\n\nInput: 3 4\nOutput: 7')).toEqual([
      [{ command: 'python3 main.py 3 4', stdout: '7\n' }],
    ]);
  });

  it('requests, without the line that starts the server', () => {
    const text = '$ python main.py &\nListening\n$ curl localhost:8000/ping\npong';
    expect(stepsOf(fenced(text), { ...command, kind: 'server' })).toEqual([
      [{ command: 'curl localhost:8000/ping', stdout: 'pong\n' }],
    ]);
  });

  it('a later transcript that continues the first, but none whose starting state is unknown', () => {
    const [add, list] = [fenced('$ python main.py add tea\nok'), fenced('$ python main.py list\ntea')];
    expect(stepsOf(`Notes.${add}Then:${list}`).map((steps) => steps.length)).toEqual([2]);
    expect(stepsOf(`Notes.${add}Listing:${list}`).map((steps) => steps.length)).toEqual([1]);
  });

  it('only the exit code where the text may be standard error', () => {
    const text = fenced('$ python main.py x\nno good\n$ echo $?\n2');
    expect(stepsOf(`Errors go to stderr.${text}`)).toEqual([[{ command: 'python main.py x', exit: 2 }]]);
    expect(stepsOf(text)).toEqual([[{ command: 'python main.py x 2>&1', stdout: 'no good\n', exit: 2 }]]);
  });
});

it.each([
  ['a capital slot', fenced('$ python main.py FILE\n3')],
  ['an angled slot', fenced('$ python main.py <name>\nHello')],
  ['optional arguments', fenced('$ python main.py [options]\nHello')],
  ['a slot on both sides', '`python main.py WHO` prints `Hi WHO`.'],
  ['a slot in the output', fenced('$ python main.py 3\nTook <seconds> s')],
  ['shortened output', fenced('$ python main.py 100\n1\n2\n...\n100')],
  ['described output', fenced('$ python main.py 3\n(prints the table)')],
  ['a list of commands', fenced('$ python main.py 1\n$ python main.py 2')],
  ['a part of the output', '`python main.py 3` prints `Total: ` followed by the sum.'],
  ['a condition', 'When the shop is shut, `python main.py 3` prints `closed`.'],
  ['described pairs', 'Input: a list of integers\nOutput: their sum'],
  ['described pairs without an article', 'Input: temperature in Celsius\nOutput: temperature in Fahrenheit'],
  ['a pair that lacks arguments', 'The rate is the argument; hours come on stdin.\n\nInput: 8\nOutput: 80'],
  ['a format', `Input:${fenced('N M\na1 a2')}Output:${fenced('S')}`],
  ['ranges', 'Input: N (1 <= N <= 100)\nOutput: YES/NO'],
  ['names of values', 'Example:\nInput: name\nOutput: greeting'],
  ['sections on input and output', 'For example a tool.\n## Input\n\nTwo values A and B.\n\n## Output\n\nPrint A+B.'],
  ['letters for values', '`python main.py a b` prints `a+b`.'],
  ['an illustration', `Print something like:${fenced('$ python main.py 3\nThree!')}`],
  ['help text', fenced('$ python main.py --help\nusage: main.py [-h]')],
  ['a file without an extension', `Count the words in a file.${fenced('$ python main.py notes\n7')}`],
  ['a generated secret', `Generate a password.${fenced('$ python main.py 8\nx8Fk2pQz')}`],
  ['a pair in quotes', 'Example:\nInput: "abc"\nOutput: "cba"'],
  ['a file that is not shown', fenced('$ python main.py sales.csv\n12')],
  ['a redirect from a file that is not shown', fenced('$ python main.py < sales\n12')],
  ['a file that only the prose names', `It sums sales.csv.${fenced('$ python main.py\n12')}`],
  ['a file shown in part', fenced('$ cat a.txt\n1\n...\n$ python main.py a.txt\n12')],
  ['input typed among the output', `It reads standard input.${fenced('$ python main.py\n3\n9')}`],
  ['input typed after a prompt', fenced('$ python main.py\nEnter a number: 3\n9')],
  ['standard error', `Problems go to standard error.${fenced('$ python main.py x\nerror: bad number')}`],
  ['chance', `Roll a random die.${fenced('$ python main.py 6\n4')}`],
  ['earlier runs', `It saves notes in a file.${fenced('$ python main.py list\n1. tea')}`],
  ['a report of a fault', `Currently it gives:${fenced('$ python main.py 3 4\n34')}`],
  ['a traceback', fenced('$ python main.py 3\nTraceback (most recent call last):\nValueError')],
  ['another program', fenced('$ wc -l main.py\n3')],
  ['another host', fenced('$ curl https://example.com/\nhello')],
  ['prose straight after bare output', '$ python main.py 3 4\n7\nIt must handle negative numbers too.'],
  ['a path that leaves the folder', fenced('$ cat ../a.txt\n1\n$ python main.py\n1')],
])('makes no check of %s', (_name, requirement) => {
  expect(findExamples(requirement, command)).toEqual([]);
});

it('expects only text that stands in the requirement', () => {
  const piece = fc.constantFrom(
    '$ python main.py 1',
    '$ cat a.txt',
    '```',
    '',
    '7',
    '    8',
    'Input: 1',
    'Output: 2',
    "$ echo '",
    '$ x ${',
    'EOF',
    '$ python main.py <<EOF',
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 12 }), (lines) => {
      const requirement = lines.join('\n');
      for (const { stdout } of stepsOf(requirement).flat()) {
        for (const line of stdout?.split('\n') ?? []) expect(requirement).toContain(line);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

it.each([
  ['a table of commands', '| Command | Prints |\n|---|---|\n| `python main.py 3 4` | `7` |'],
  [
    'a table with a column for each argument',
    'It takes two arguments.\n\n| a | b | Result |\n|--|--|--|\n| 3 | 4 | 7 |',
  ],
  ['a result on a line of its own', fenced('$ python main.py 3 4\n# => 7')],
  ['a list with arrows', 'Examples:\n\n    python main.py 3 4 -> 7'],
  ['a sentence without backticks', 'For example, python main.py 3 4 should print 7.'],
  ['the prompt of cmd', fenced('C:\\Users\\Ann Lee> python.exe main.py 3 4\n7\n\nC:\\Users\\Ann Lee>')],
  ['a block after its command', `Add. \`python main.py 3 4\` should print:${fenced('7')}`],
  ['two blocks', `Run:${fenced('python main.py 3 4')}Output:${fenced('7')}`],
  ["root's prompt", fenced('root@box:/app# python main.py 3 4\n7\nroot@box:/app#')],
  ['a themed prompt', fenced('➜  calc git:(main) python main.py 3 4\n7\n➜  calc git:(main)')],
  ['Chinese labels', '两个参数相加。\n\n输入：3 4\n输出：7'],
])('reads %s', (_name, requirement) => {
  const { examples, unchecked } = readExamples(requirement, command);
  expect([examples.map(({ shown }) => shown.replace('python3', 'python')), unchecked]).toEqual([
    ['$ python main.py 3 4\n7'],
    [],
  ]);
});

it.each([
  ['a file that is not shown', fenced('$ python main.py sales.csv\n12'), 'sales.csv'],
  ['another name of the program', fenced('$ ./calc 3 4\n7'), 'does not run the program'],
  ['a pair in quotes', 'Example:\nInput: "abc"\nOutput: "cba"', 'quotes'],
  ['a pair with no way in', 'Suma.\n\nEntrada: 3 4\nSalida: 7', 'how the program is given'],
  ['Spanish prose', 'Por ejemplo, `python main.py 3 4` imprime `7`.', 'without a model'],
  ['no prompt', fenced('python main.py 3 4\n7'), 'without a model'],
  ['bare values', 'Examples:\n- 3 4 -> 7', 'without a model'],
  ['free prose', 'Given 3 and 4, it should print 7.', 'without a model'],
  ["a calculator's own prompt", `A calculator.${fenced('>>> sqrt(16)\n4')}`, 'typed to the program'],
  ['earlier runs', `It saves notes in a file.${fenced('$ python main.py list\n1. tea')}`, 'earlier runs'],
])('tells of an example with %s', (_name, requirement, reason) => {
  const { examples, unchecked } = readExamples(requirement, command);
  expect([examples, unchecked]).toEqual([[], [{ quote: expect.any(String), reason: expect.stringContaining(reason) }]]);
});

it.each([
  fenced('$ python main.py FILE\n3'),
  fenced('$ pip install flask\n$ tree\n.\n└── main.py'),
  'Input: a list of integers\nOutput: their sum',
  '`python main.py list` prints the notes, one to a line.',
  '| Command | Meaning |\n|---|---|\n| `python main.py list` | lists the notes |',
])('takes %j for no example at all', (requirement) => {
  expect(readExamples(requirement, command)).toEqual({ examples: [], unchecked: [] });
});

it.each([
  ['photos', {}, false],
  ['photos', { 'photos/a.jpg': '' }, true],
  ['all', { 'main.py': "if sys.argv[1] == 'all': pass" }, true],
  ['photos/', { 'photos/a.md': '' }, true],
  ['stats photos', { 'photos/a.jpg': '' }, true],
  ['Alice', { 'main.py': "open('albums.csv')", 'albums.csv': '' }, true],
  ['3', {}, true],
])('runs an example of a folder command with %s in the project %j: %s', (word, files, isRun) => {
  const project = new Map(Object.entries({ 'main.py': '', ...files }));
  const requirement = `It counts the pictures in a folder.${fenced(`$ python main.py ${word}\n1`)}`;
  const { examples, unchecked } = readExamples(requirement, command, project);
  expect([examples.length, unchecked.length]).toEqual(isRun ? [1, 0] : [0, 1]);
});
