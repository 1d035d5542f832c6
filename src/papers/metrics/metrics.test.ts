import { expect, test } from 'vitest';
import { packVector } from '../embeddings/index.js';
import { stripComments } from './comments.js';
import { publishedCompleteness } from './published.js';
import type { ProjectScore } from './score.js';
import { summariseScores } from './summary.js';
import { targetOf } from './target.js';

test.each([
  ['def f():\n    pass', 0],
  ['class TodoList: ...', 0],
  ['compass = 1', 0],
  ['raise NotImplementedError', 1],
  ['password = passenger = passed = passes = 1', 1],
  ['pass  # the password', 1],
])('the published C of %j is %i', (code, value) => {
  expect(publishedCompleteness(new Map([['main.py', code]])).value).toBe(value);
});

test.each([
  [
    'a.py',
    '\uFEFF"""Doc 🎉."""\r\n# note\r\nx = "# kept"  # gone\r\n\r\ny = """kept"""\r\n',
    'x = "# kept"\ny = """kept"""',
  ],
  ['a.js', '/* a\nb */\nconst url = "http://x"; // gone', 'const url = "http://x";'],
  ['a.html', '<!-- a\nb --><p>kept</p>', '<p>kept</p>'],
  ['a.c', '#include <a.h>\n/* a\nb */\n// gone\nint x;', '#include <a.h>\nint x;'],
])('comments are taken out of %s', async (path, text, bare) => {
  expect(await stripComments(path, text)).toBe(bare);
});

test.each([
  ['A game', ['main.py', 'game.py'], 'main.py'],
  ['A game', ['game.py', 'test_game.py'], 'game.py'],
  ['A game', ['board.py', 'game.py'], 'main.py'],
  ['A game', ['index.html', 'game.js'], 'index.html'],
  ['A game', ['game.js', 'README.md'], 'game.js'],
  ['A game', [], 'main.py'],
])('%s with the files %j starts at %s', (requirement, paths, entry) => {
  expect(targetOf(requirement, paths).entry).toBe(entry);
});

function scoreOf(c: 0 | 1, e: 0 | 1 | null, k: number, asked: number[], code: number[], embedder = 'm'): ProjectScore {
  const marks = { c: { value: c }, e: { value: e } };
  const [requirement = '', packed = ''] = [asked, code].map((vector) => packVector(Float32Array.from(vector)));
  return { published: marks, strict: marks, k, vectors: { embedder, requirement, code: packed }, files: 1, lines: 10 };
}

test('Q is given both ways, and what was not run counts in no mean', () => {
  const { strict } = summariseScores([
    scoreOf(1, 1, 0.8, [1], [1]),
    scoreOf(0, 0, 0.4, [1], [1]),
    scoreOf(1, null, 0.6, [1], [1]),
  ]);
  expect(strict.e).toEqual({ mean: 0.5, n: 2 });
  expect(strict.productOfMeans).toBeCloseTo((2 / 3) * 0.5 * 0.6);
  expect(strict.meanOfProducts).toEqual({ mean: 0.4, n: 2 });
  expect(summariseScores([]).strict.productOfMeans).toBeNull();
});

test('the floor pairs each program with the other requirements only', () => {
  const scores = [
    scoreOf(1, 1, 0.8, [1, 0], [0.8, 0.6]),
    scoreOf(1, 1, 1, [1, 0], [1, 0]),
    scoreOf(1, 1, 0.6, [0, 1], [-0.8, 0.6]),
  ];
  expect(summariseScores(scores).kFloor).toEqual({ mean: expect.closeTo((0.6 + 0 - 0.8) / 3, 2), n: 3 });
  expect(summariseScores(scores.slice(0, 2)).kFloor).toEqual({ mean: null, n: 0 });
});

test('K under two models is not averaged', () => {
  const summary = summariseScores([scoreOf(1, 1, 0.9, [1], [1], 'one'), scoreOf(1, 1, 0.4, [1, 0], [0, 1], 'two')]);
  expect(summary).toMatchObject({ embedder: 'one, two', k: { mean: null }, kFloor: { mean: null } });
});
