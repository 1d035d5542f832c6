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
