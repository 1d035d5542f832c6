import { expect, test } from 'vitest';
import { readTrials } from './trials.js';

const target = { language: 'python', entry: 'main.py', kind: 'command' } as const;
const commands = (reply: string) => readTrials(reply, target).map(({ steps }) => steps.map(({ command }) => command));

test('each run of the program is a trial, with the files made for it', () => {
  const reply =
    "```sh\n# 1\n$ printf 'a\\n' > in.txt\n$ python main.py in.txt\n1\n\npython main.py 2\npython main.py 2\n```";
  expect(commands(reply)).toEqual([["printf 'a\\n' > in.txt", 'python main.py in.txt'], ['python main.py 2']]);
});

test('prose, templates, other programs and a line that was cut off are left out', () => {
  const reply =
    'python main.py 1\n```\npython main.py <number>\nwget x | python main.py\npython main.py 3\npython main.py 4';
  expect(commands(reply)).toEqual([['python main.py 3']]);
});

test('output that was sent to a file is compared all the same', () => {
  expect(commands('```\npython main.py a > out.txt\n```')).toEqual([['python main.py a']]);
});

test("a program that takes one whole number is also run at the requirement's figures", () => {
  const lines = (line: string) =>
    readTrials(`\`\`\`\n${line}\n\`\`\``, target, [16, 4.5, 65]).map(({ steps }) => steps.at(-1)?.command);
  expect(lines('python3 main.py 16')).toEqual(['python3 main.py 16', 'python3 main.py 65']);
  for (const line of ['python3 main.py 3 4', 'python3 main.py Ann', "printf 'a' | python3 main.py 3"]) {
    expect(lines(line)).toEqual([line]);
  }
});
