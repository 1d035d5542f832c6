import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type FilesRead, readFiles } from '../src/agent/reply/files.js';
import { carryLines, type LineConfidence, matchLines, measureLines } from '../src/confidence/lines.js';
import { checkPath } from '../src/project/paths.js';
import { edit } from './support/repository.js';
import { file } from './support/team.js';

const runs = { seed: 11, numRuns: 200 };

function read(text: string, existing: Record<string, string>, finish: 'stop' | 'length' = 'stop'): Promise<FilesRead> {
  const context = { existing: new Map(Object.entries(existing)), expected: ['main.py'], parses: async () => true };
  return readFiles({ text, finish }, context);
}

/** Lines of code, no two alike. */
const code = (name: string, minLength = 1): fc.Arbitrary<string[]> =>
  fc
    .array(fc.tuple(fc.constantFrom('', '    ', '\t'), fc.constantFrom('1', '"é😀"', '"$&"', 'f(a, b)', '"<INFO>"')), {
      minLength,
      maxLength: 12,
    })
    .map((lines) => lines.map(([indent, value], at) => `${at === 0 ? '' : indent}${name}${at} = ${value}`));
const stretchOf = <Item>(items: Item[], from: number, length: number): [number, number] => {
  const start = from % items.length;
  return [start, start + 1 + (length % (items.length - start))];
};

test('a reply that is cut off anywhere gives each file whole or not at all', () =>
  fc.assert(
    fc.asyncProperty(code('a'), code('b'), fc.nat(), async (main, other, cut) => {
      const whole: Record<string, string> = { 'main.py': `${main.join('\n')}\n`, 'lib/b.py': `${other.join('\n')}\n` };
      const reply = Object.entries(whole)
        .map(([path, text]) => file(path, text))
        .join('\n');
      expect((await read(reply, {})).files).toHaveLength(2);
      const { files } = await read(reply.slice(0, cut % reply.length), {}, 'length');
      for (const { path, text } of files) expect(text).toBe(whole[path]);
    }),
    runs,
  ));

test('whatever name a reply gives a file, only a safe path comes out', () => {
  const piece = fc.constantFrom('..', '.', '/', '\\', '.git', '.GIT', '~', 'C:', 'a', 'x.py', ' ', '`', '\u202e', '\0');
  return fc.assert(
    fc.asyncProperty(fc.array(piece), async (pieces) => {
      for (const { path } of (await read(file(`${pieces.join('')}m.py`, 'x = 1'), {})).files) {
        expect(checkPath(path)).toEqual({ path });
        expect(new URL(path.replaceAll(':', '_'), 'file:///project/').pathname).toMatch(/^\/project\/(?!\.git\/)/i);
      }
    }),
    runs,
  );
});

test("an edit changes its lines and nothing else, in the file's own line ends", () => {
  const shape = fc.record({ from: fc.nat(), length: fc.nat(), end: fc.constantFrom('\n', '\r\n'), bom: fc.boolean() });
  return fc.assert(
    fc.asyncProperty(code('a'), code('b'), shape, async (lines, added, { from, length, end, bom }) => {
      const saved = (content: string[]): string => (bom ? '\uFEFF' : '') + content.join(end) + end;
      const [start, stop] = stretchOf(lines, from, length);
      const reply = edit('main.py', lines.slice(start, stop).join('\n'), added.join('\n'));
      const { files } = await read(reply, { 'main.py': saved(lines) });
      expect(files).toMatchObject([{ text: saved(lines.toSpliced(start, stop - start, ...added)), edited: true }]);
    }),
    runs,
  );
});

test('if one edit of a file matches no place or two, none is applied', () =>
  fc.assert(
    fc.asyncProperty(code('a'), fc.constantFrom('absent()', 'twice()'), fc.boolean(), async (lines, search, first) => {
      const edits = [edit('main.py', lines[0]!, 'sound = 1'), edit('main.py', search, 'unsound = 1')];
      const original = `${['twice()', ...lines, 'twice()'].join('\n')}\n`;
      const { files, problems } = await read((first ? edits : edits.toReversed()).join(''), { 'main.py': original });
      expect([files, problems]).toEqual([[], [expect.stringContaining('No edit to main.py was applied')]]);
    }),
    runs,
  ));

/** The line map of a reply whose tokens have these sizes, in turn, each with a probability of its own. */
async function mapOf(reply: string, sizes: number[], existing: Record<string, string> = {}) {
  const tokens = [];
  for (let start = 0; start < reply.length; start = tokens.at(-1)!.end) {
    const end = Math.min(reply.length, start + sizes[tokens.length % sizes.length]!);
    tokens.push({ start, end, logprob: -(tokens.length + 1) / 1000, alternatives: [] });
  }
  const { text, spans } = (await read(reply, existing)).files[0]!;
  return { tokens, lines: measureLines('main.py', text, { reply: 'r', text: reply, tokens, spans }) };
}
const tokenSizes = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 });

test('however a reply is cut into tokens, each character of a line has the probability of the token that wrote it', () =>
  fc.assert(
    fc.asyncProperty(code('a'), tokenSizes, fc.constantFrom('\n', '\r\n'), async (written, sizes, end) => {
      const reply = `Here it is.\n\n${file('main.py', written.join('\n'))}`.replaceAll('\n', end);
      const { tokens, lines } = await mapOf(reply, sizes);
      const byCharacter = tokens.flatMap(({ start, end, logprob }) => Array(end - start).fill(Math.exp(logprob)));
      expect(lines.map(({ text }) => text)).toEqual(written);
      for (const line of lines) {
        const at = reply.indexOf(line.text);
        const own = line.tokens.flatMap(({ start, end, probability }) => Array(end - start).fill(probability));
        expect(own).toEqual(byCharacter.slice(at, at + line.text.length));
        expect(line.confidence).toBeGreaterThanOrEqual(Math.min(...own) - 1e-9);
      }
    }),
    runs,
  ));

test('an edit is measured on the lines that it wrote, and on no others', () =>
  fc.assert(
    fc.asyncProperty(code('a'), code('b'), tokenSizes, fc.nat(), async (old, added, sizes, at) => {
      const reply = edit('main.py', old[at % old.length]!, added.join('\n'));
      const { lines } = await mapOf(reply, sizes, { 'main.py': `${old.join('\n')}\n` });
      expect(lines.filter(({ confidence }) => confidence !== null).map(({ text }) => text)).toEqual(added);
    }),
    runs,
  ));

test('lines keep their first measure however they are dropped, moved, indented and mixed with new ones', () => {
  const revision = fc
    .tuple(code('a'), code('b'))
    .chain(([old, added]) => fc.tuple(fc.constant(old), fc.shuffledSubarray([...old, ...added]), fc.boolean()));
  const figures = (lines: LineConfidence[]) => lines.map(({ confidence, reply }) => [confidence, reply]);
  return fc.assert(
    fc.asyncProperty(revision, tokenSizes, async ([old, revised, indented], sizes) => {
      const { lines } = await mapOf(file('main.py', old.join('\n')), sizes);
      const after = measureLines('main.py', revised.map((line) => `${indented ? '  ' : ''}${line}\n`).join(''));
      const expected = revised.map((line, at) => lines[old.indexOf(line)] ?? after[at]!);
      expect(figures(carryLines(lines, after))).toEqual(figures(expected));
    }),
    runs,
  );
});

test('among repeated lines, each old one is matched at most once, and as many are matched as can be', () => {
  const lines = fc.array(fc.record({ text: fc.constantFrom('a', 'b', 'c', '') }), { maxLength: 20 });
  fc.assert(
    fc.property(lines, lines, (before, after) => {
      const pairs = matchLines(before, after).flatMap((from, to) => (from === undefined ? [] : [[from, to] as const]));
      expect(new Set(pairs.map(([from]) => from)).size).toBe(pairs.length);
      for (const [from, to] of pairs) expect(before[from]).toEqual(after[to]);
      const count = (among: { text: string }[], text: string) => among.filter((line) => line.text === text).length;
      const possible = ['a', 'b', 'c', ''].map((text) => Math.min(count(before, text), count(after, text)));
      expect(pairs).toHaveLength(possible.reduce((sum, n) => sum + n));
    }),
    runs,
  );
});
