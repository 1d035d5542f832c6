import { expect, test } from 'vitest';
import { type Piece, replyOf } from '../../test/support/tokens.js';
import { carryLines, confidenceMap, type LineConfidence, measureLines } from './lines.js';

function measured(reply: string, ...pieces: Piece[]): LineConfidence[] {
  const { text, tokens } = replyOf('```\n', ...pieces);
  const file = text.slice(4);
  const spans = [{ replyStart: 4, fileStart: 0, length: file.length }];
  return measureLines('main.py', file, { reply, text, tokens, spans });
}
const figures = (lines: LineConfidence[]) => lines.map(({ confidence: c }) => c && Number(c.toFixed(3)));

test('a line is as sure as its least sure token, with its columns and rivals', () => {
  const lines = measured('r', 'x = "é😀" +', [' f', 0.4, { ' g': 0.3 }], ['(1):\r\n    ', 0.6], 'y = 2\r\n\r\n');
  expect(figures(lines)).toEqual([0.4, 1, null]);
  const [doubt, ...others] = confidenceMap([{ path: 'main.py', lines }]).review;
  expect(doubt).toMatchObject({ line: 1, start: 11, end: 13, alternatives: [{ text: ' g' }] });
  expect(others).toEqual([]);
});

test.each<[string, number, Piece[]]>([
  ['a comment', 1, ['go()', [' # why', 0.1]]],
  ['a docstring', 1, ['def f(): """', ['Does', 0.1], '"""']],
  ['a new function and its parameter', 1, ['def', [' total', 0.1], '(', ['items', 0.1], '): pass']],
  ['loop variables', 1, ['for', [' k', 0.1], ',', [' v', 0.1], ' in d: pass']],
  ["a statement's first word", 1, [['print', 0.1], '(1)']],
  ['the kind of quote', 0.9, ['f', ["('", 0.5, { '("': 0.4 }], "a')"]],
  ['a turn of control', 0.1, [['break', 0.1]]],
  ['a keyword argument', 0.1, ['sorted(a,', [' reversed', 0.1], '=True)']],
  ['a name in use', 0.1, ['a = 1; print(', ['a', 0.1], ')']],
  ['a comparison', 0.1, ['if', [' a', 0.1], ' == 1: pass']],
  ['a format', 0.1, ['strftime("', ['%m', 0.1], '")']],
])('doubt about %s leaves %d', (_what, confidence, pieces) => {
  expect(figures(measured('r', ...pieces))).toEqual([confidence]);
});

test('a line that is copied, moved or indented keeps what was first measured', () => {
  const first = measured('first', 'a =', [' f', 0.3], '()\nb =', [' g', 0.5], '()\nc =', [' h', 0.2], '()\n');
  const lines = carryLines(first, measured('second', 'b = g()\nc =', [' k', 0.7], '()\nif b:\n    a = f()\n'));
  expect(figures(lines)).toEqual([0.5, 0.7, 1, 0.3]);
  expect(lines.map(({ reply }) => reply)).toEqual(['first', 'second', 'second', 'first']);
  const [doubt] = confidenceMap([{ path: 'main.py', lines }]).review;
  expect(doubt?.text.slice(doubt.start, doubt.end)).toBe(' f');
});

test("a person's line stays unmeasured when a model copies it", () => {
  const lines = carryLines(measureLines('main.py', 'a = 1\n'), measured('r', 'a = 1\nb = 2\n'));
  expect(figures(lines)).toEqual([null, 1]);
});

test('lines are still matched when nearly all of a large file changes', () => {
  const many = (name: string): string => Array.from({ length: 3000 }, (_, n) => `${name}(${n})\n`).join('');
  const lines = carryLines(
    measured('r', many('a'), 'x =', [' f', 0.3]),
    measureLines('main.py', `x = f\n${many('b')}`),
  );
  expect(figures(lines.slice(0, 2))).toEqual([0.3, null]);
});
