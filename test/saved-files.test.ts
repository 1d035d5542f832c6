import '../src/papers/index.js';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Cli } from '../src/apps/cli/command.js';
import { readRequirement } from '../src/apps/cli/requirement.js';
import { readTasks } from '../src/apps/eval/tasks.js';
import { loadChain } from '../src/chain/load.js';
import { loadSettings } from '../src/settings/settings.js';
import { readExamples } from '../src/spec/examples.js';
import { readTarget } from '../src/spec/target.js';
import { scratch } from './support/command.js';

interface Kind {
  file: string;
  text: string;
  read(dir: string, file: string): Promise<unknown>;
  expected: unknown;
}

const twoLines = 'Café\nau lait';
const taskSet = async (dir: string, file: string) =>
  (await readTasks([join(dir, file)])).map((task) => task.requirement);
const kinds: Kind[] = [
  {
    file: 'requirement.md',
    text: twoLines,
    read: (cwd, file) => readRequirement({ cwd } as Cli, undefined, file),
    expected: twoLines,
  },
  {
    file: 'surefoot.yaml',
    text: 'testCmd: |\n  Café\n  au lait\n',
    read: async (cwd) => (await loadSettings({}, { cwd, home: cwd, env: {} })).testCmd,
    expected: twoLines,
  },
  {
    file: 'chain.yaml',
    text: 'description: |-\n  Café\n  au lait\nphases: [{ name: a, steps: [{ kind: write, assistant: programmer, prompt: x }] }]\n',
    read: async (dir, file) => loadChain(file, dir).description,
    expected: twoLines,
  },
  { file: 'tasks.csv', text: `Name,Description\nA,"${twoLines}"\n`, read: taskSet, expected: [twoLines] },
  { file: 'tasks.jsonl', text: '{"id":"a","requirement":"Café\\nau lait"}\n\n', read: taskSet, expected: [twoLines] },
];

describe.each(kinds)('$file', ({ file, text, read, expected }) => {
  function saved(content: string | Buffer): Promise<unknown> {
    const dir = scratch();
    writeFileSync(join(dir, file), content);
    return read(dir, file);
  }

  test.each([
    ['as it is', text],
    ['with a BOM and CRLF', `\uFEFF${text.replaceAll('\n', '\r\n')}`],
    ['with the line ends of an old Mac', text.replaceAll('\n', '\r')],
  ])('is read %s', async (_how, content) => expect(await saved(content)).toEqual(expected));

  test.each([
    ['Windows-1252', Buffer.from(text, 'latin1')],
    ['UTF-16', Buffer.from(`\uFEFF${text}`, 'utf16le')],
    ['UTF-16 with no BOM', Buffer.from(text.replace('é', 'e'), 'utf16le')],
  ])('is refused in %s, by name and with the cure', (_encoding, content) =>
    expect(saved(content)).rejects.toMatchObject({
      kind: 'usage',
      message: expect.stringMatching(new RegExp(`${file}.*Save it as UTF-8`, 's')),
    }),
  );
});

describe('no-break spaces, as in text from a web page', () => {
  const pasted = (text: string): string => text.replaceAll(' ', '\u00a0');
  const understood = (text: string) => {
    const { target } = readTarget(text);
    return [
      target.language,
      readExamples(text, target)
        .examples.map((example) => example.case)
        .flatMap(({ steps }) => steps),
    ];
  };

  test.each(['```\n$ node main.js 2\n4\n```', '    $ node main.js 2\n    4'])(
    "hide neither a requirement's language nor its example %j",
    (example) =>
      expect(understood(pasted(`Write it in JavaScript. It doubles.\n\n${example}\n`))).toEqual([
        'javascript',
        [{ command: 'node main.js 2', stdout: '4\n' }],
      ]),
  );

  test('stay in an expected output, and in a prompt, where they stand alone', () => {
    expect(understood('It doubles.\n\n    $ python main.py 500\n    1\u00a0000\n')[1]).toMatchObject([
      { stdout: '1\u00a0000\n' },
    ]);
    const file = join(scratch(), 'chain.yaml');
    writeFileSync(file, kinds[2]!.text.replace('au lait', pasted('au lait')));
    expect(loadChain(file, '.').description).toBe(pasted(twoLines));
  });

  test.each(kinds.filter(({ file }) => file.endsWith('.yaml')))('are named in $file', async ({ file, text, read }) => {
    const dir = scratch();
    writeFileSync(join(dir, file), pasted(text));
    await expect(read(dir, file)).rejects.toThrow('Line 1 has a no-break space');
  });
});
