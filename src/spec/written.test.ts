import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Target } from '../core/task.js';
import { readSpecFile, writeSpecFile } from './file.js';
import { emptySpec, extend, plainWord, withAssumedParts } from './spec.js';
import { readWrittenSpec } from './written.js';

const target: Target = { language: 'python', entry: 'main.py', kind: 'command' };
const fenced = (text: string): string => `\n\`\`\`\n${text}\n\`\`\`\n`;
const read = (text: string, reply: string, earlier = emptySpec(target)) =>
  readWrittenSpec(reply, { text, earlier, target, open: 'language' });
const plain = (text: string, earlier = emptySpec(target)) => extend(earlier, plainWord(text, earlier, target));

describe("a model's spec", () => {
  it('quotes the text, however it was copied', () => {
    const text =
      'Hi!\nIt prints `Saved`\nand then **exits** at once. It should look “clean”, with few words and much space.';
    const { word, problems } = read(
      text,
      '## Behaviors\n1. "it prints Saved and then exits at once."\n## Judgements\n- It should look … much space\n## Background\n- Hi!',
    );
    expect(problems).toEqual([]);
    expect(word?.parts).toEqual([
      { text: 'It prints `Saved` and then **exits** at once.', kind: 'behaviour' },
      { text: 'It should look “clean”, with few words and much space', kind: 'judgement' },
    ]);
  });

  it.each(['„Leeren“ löscht alles', 'It then says “Done”'])('keeps both quotation marks of %j', (text) => {
    expect(read(text, `## Behaviours\n- ${text}`).word?.parts).toEqual([{ text, kind: 'behaviour' }]);
  });

  it.each([
    [
      'WASD steer the snake, P pauses it, and the high score is kept.',
      'WASD steer the snake',
      'P pauses it, and the high score is kept.',
    ],
    ['做一个计数器。按加号加一。', '做一个计数器', '按加号加一。'],
  ])('can neither add to %j nor leave anything out', (text, quote, rest) => {
    const { word, problems } = read(text, `## Behaviours\n- ${quote}\n- It has a menu`);
    expect(problems).toEqual([expect.stringContaining('It has a menu'), expect.stringContaining(rest)]);
    expect(word?.parts.map((part) => part.text)).toEqual([quote, rest]);
  });

  it.each([
    ['$ program 3 4\n17', 'the result `17`'],
    ['$ program 2 5\n7', 'the input `2`'],
    ["$ printf '3\\n5\\n' | program\n7", 'the input `5`'],
    ['$ program --sum 3 4\n7', 'the input `--sum`'],
    ['>>> add(2, 5)\n7', 'the input `2`'],
  ])('cannot invent the example %j', (shown, fault) => {
    const { word, problems } = read('Aus 3 und 4 wird 7.', `## Examples\n- Aus 3 und 4 wird 7.${fenced(shown)}`);
    expect(problems).toEqual([expect.stringContaining(fault)]);
    expect([word?.examples, word?.unchecked.map(({ quote }) => quote)]).toEqual([[], ['Aus 3 und 4 wird 7.']]);
  });

  it('keeps a plain example that it forgets, and one that varies is not run', () => {
    const text = `Gib ein Wort aus.\n${fenced('$ python main.py 1\nja')}`;
    const part = '## Behaviours\n- Gib ein Wort aus.\n';
    expect(read(text, part).word?.examples).toHaveLength(1);
    expect(
      read(text, `${part}## Not checked\n- $ python main.py 1 ja\n  - varies: the word is random`).word,
    ).toMatchObject({
      examples: [],
      unchecked: [{ reason: 'the word is random', illustrates: true }],
    });
  });

  it('keeps the mark that a shortened quote ends on', () => {
    const text = 'Given 2, it prints a row of three cells: 2,Bob,';
    const { word, problems } = read(text, `## Examples\n- Given 2 … 2,Bob,${fenced('$ program 2\n2,Bob,')}`);
    expect([problems, word?.examples.length]).toEqual([[], 1]);
  });

  it('cannot run an example on a folder that is not there', () => {
    const text = 'It counts the pictures in a folder: 12 for photos.';
    const reply = `## Examples\n- ${text}${fenced('$ program photos\n12')}`;
    const project = new Map([['main.py', '']]);
    const { word, problems } = readWrittenSpec(reply, {
      text,
      earlier: emptySpec(target),
      target,
      open: 'nothing',
      project,
    });
    expect([problems, word?.examples]).toEqual([[expect.stringContaining('it needs photos')], []]);
  });

  it('loses no example to a heading that the example happens to hold', () => {
    const text = `# main\nIt refuses a wrong number.\n${fenced('$ python main.py 1\nyes')}`;
    const reply = '## Behaviours\n- It refuses a wrong number.\n## Background\n- main';
    const project = new Map([['main.py', '']]);
    const source = { text, earlier: emptySpec(target), target, open: 'nothing' as const, project };
    expect(readWrittenSpec(reply, source).word?.examples).toHaveLength(1);
  });

  it('is no spec if it quotes nothing', () => expect(read('Add.', 'main.py\n```\nx\n```').word).toBeUndefined());
});

describe('a later word', () => {
  const first = plain(`Add.\n${fenced('$ python main.py 3 4\n7')}\nAnd:\n${fenced('$ python main.py 1 1\n2')}`);
  const shown = (text: string): string[] =>
    plain(text, first).examples.map((example) => example.shown.split('\n').join(' '));

  it('replaces the example with the same input, and repeats none', () => {
    expect(shown('`python3 main.py 3 4` prints `7.0`. `python main.py 1 1` prints `2`.')).toEqual([
      '$ python main.py 1 1 2',
      '$ python3 main.py 3 4 7.0',
    ]);
  });
  it('rewords the example that it quotes, and stops checking the others', () => {
    expect(shown('Print `Total: 7`.')).toEqual(['$ python main.py 3 4 Total: 7']);
    expect(plain('Print `Total: 7`.', first).unchecked).toMatchObject([{ quote: '$ python main.py 1 1\n2' }]);
  });
  it('leaves alone what it does not touch', () =>
    expect(plain('Add `--top 7`, and print `17 rows`.', first).replaced).toEqual([]));
});

describe('the file', () => {
  const reread = (text: string) =>
    readSpecFile(
      new Map([
        ['SPEC.md', text],
        ['main.py', ''],
      ]),
      target,
    );

  it('gives back what was written to it', () => {
    const piece = fc.constantFrom(
      'It adds.',
      '- `a` → **b**',
      '1. Zähle 😀',
      '## Heading',
      `${fenced("$ printf 'a\\n\\n' | python main.py\n  x\n\n- y")}`,
      fenced('$ cat a.txt\n## 1\n$ python main.py a.txt\n1\n$ echo $?\n3'),
      fenced('>>> from main import f\n>>> f(1)\n2'),
      fenced('$ python main.py b.csv\n1'),
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
        const spec = plain(pieces.join('\n\n'));
        const text = writeSpecFile(spec);
        const again = reread(text.replaceAll('\n', '\r\n'));
        expect(again?.parts).toEqual(spec.parts.map((part) => ({ ...part, earlier: true })));
        expect(again?.examples.map((one) => one.case)).toMatchObject(spec.examples.map((one) => one.case));
        expect(again && writeSpecFile(again, text)).toBe(text);
      }),
      { seed: 20, numRuns: 100 },
    );
  });

  it("takes a person's parts and examples, and tells of one that cannot be run", () => {
    const text = `${writeSpecFile(plain('It adds.'))}- It is quick.\n\n## Examples\n${fenced('$ python main.py 1 2\n3')}${fenced('1 2 gives 3')}`;
    expect(reread(text)).toMatchObject({
      parts: [{ number: 1 }, { number: 2, text: 'It is quick.' }],
      examples: [{ case: { id: 'example:1' } }],
      unchecked: [{ quote: '1 2 gives 3' }],
    });
  });

  it("is not a project's own SPEC.md", () => expect(reread('# Spec\n\n## Behaviours\n- Ours')).toBeUndefined());
});

it.each(['part', 'assumption'] as const)(
  'an assumption that is tested goes whole when it is replaced as a %s',
  (what) => {
    const vague = withAssumedParts({
      ...emptySpec(target),
      author: 'model',
      assumptions: ['It adds.', 'It is quiet.'],
    });
    const word = { ...plainWord('Multiply.', vague, target), replaces: [{ what, number: 1, by: 'Multiply.' }] };
    const { parts, assumptions, replaced } = extend(vague, word);
    expect([parts.map(({ text }) => text), assumptions, replaced.length]).toEqual([
      ['It is quiet.', 'Multiply.'],
      ['It is quiet.'],
      1,
    ]);
  },
);
