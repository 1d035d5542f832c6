import { expect, it } from 'vitest';
import type { Target } from '../core/task.js';
import { readTesterCases, readTrials, renderCase } from './cases.js';
import { readExamples } from './examples.js';

const target: Target = { language: 'python', entry: 'main.py', kind: 'command' };
const block = (text: string): string => `\`\`\`sh\n${text}\n\`\`\`\n`;
const examples = readExamples('Input: 1 2\nOutput: 3\n\n`python main.py 3 4` prints `7`.', target).examples.map(
  (example) => example.case,
);

it('reads a titled case, with an id that follows from its content', () => {
  const reply = block('# Refuses words\n$ python main.py x\n$ echo $?\n2');
  const { cases, dropped } = readTesterCases(
    `<think>${block('$ python main.py 9\n9')}</think>${reply}`,
    target,
    examples,
  );
  expect(dropped).toEqual([]);
  expect(cases).toMatchObject([
    { source: 'tester', title: 'Refuses words', steps: [{ command: 'python main.py x', exit: 2 }] },
  ]);
  expect(readTesterCases(reply.replace('Refuses', 'No'), target, []).cases[0]?.id).toBe(cases[0]?.id);
});

it.each([
  ['$ python main.py 3 4\n7', 'repeats an example'],
  ['$ python3 main.py "3" 4\n8', 'repeats an example'],
  ['$ echo "1 2" | python main.py\n4', 'repeats an example'],
  ["$ printf '1 2\\n' | python main.py\n3", 'repeats an example'],
  ['$ python main.py <<< "1 2"\n3', 'repeats an example'],
  ['$ cat in.txt\n1 2\n$ python main.py < in.txt\n3', 'repeats an example'],
  ['$ echo 7\n7', 'never runs the program'],
  ['$ python main.py 1 1', 'expects nothing'],
  ['$ python main.py <a> <b>\n2', 'template'],
  ['$ python main.py data.txt\n2', 'needs data.txt'],
  ['$ python main.py\nEnter a number: 2\n4', 'mixes what is typed'],
  ['print(1)', 'no line that starts'],
])('drops %j', (text, reason) => {
  expect(readTesterCases(block(text), target, examples)).toEqual({
    cases: [],
    dropped: [expect.stringContaining(reason)],
  });
});

it('drops a duplicate and a block that was cut off', () => {
  const reply = `${block('$ python main.py 1 1\n2')}${block('$ python main.py 1 1\n3')}\`\`\`\n$ python main.py 9 9\n1`;
  const { cases, dropped } = readTesterCases(reply, target, examples);
  expect(cases).toHaveLength(1);
  expect(dropped).toEqual(['Block 2: it repeats an earlier case', expect.stringContaining('never closed')]);
});

it('renders a case as the transcript that it came from', () => {
  const text = "$ cat a.txt\n1\n$ python main.py a.txt <<'EOF'\n$5\nEOF\n6\n$ echo $?\n0";
  expect(readTesterCases(block(text), target, []).cases.map(renderCase)).toEqual([text]);
});
const commands = (reply: string) => readTrials(reply, target).map(({ steps }) => steps.map(({ command }) => command));

it('each run of the program is a trial, with the files made for it', () => {
  const reply =
    "```sh\n# 1\n$ printf 'a\\n' > in.txt\n$ python main.py in.txt\n1\n\npython main.py 2\npython main.py 2\n```";
  expect(commands(reply)).toEqual([["printf 'a\\n' > in.txt", 'python main.py in.txt'], ['python main.py 2']]);
});

it('prose, templates, other programs and a line that was cut off are left out', () => {
  const reply =
    'python main.py 1\n```\npython main.py <number>\nwget x | python main.py\npython main.py 3\npython main.py 4';
  expect(commands(reply)).toEqual([['python main.py 3']]);
});
