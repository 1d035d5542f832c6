import { expect, test } from 'vitest';
import { outputMatches, portable, shownPort } from './cases.js';

test.each([
  'curl HOST/a',
  'curl "http://HOST?a=1"',
  'curl HOST|jq .',
  'curl HOST; echo',
  'curl HOST>reply.txt',
  `curl -H 'Origin: http://localhost:3000' HOST/a`,
  `curl -d '{"url": "http://localhost:9000/x"}' http://HOST/shorten`,
])('only the address of %s is moved to the real port', (line) => {
  const step = { command: line.replace('HOST', '127.0.0.1:5000') };
  expect([shownPort(step), portable(step, 8123)]).toEqual(['5000', line.replace('HOST', 'localhost:8123')]);
});

const exact = { json: false, prompts: false };

test('ignores trailing space and colour only', () => {
  expect(outputMatches('OK\n', '\x1b[1;32mOK \x1b[0m\n', '', exact)).toBe(true);
  expect(outputMatches('a\nb\n', 'a \r\nb\n\n', '', exact)).toBe(true);
  expect(outputMatches('a\n', ' a\n', '', exact)).toBe(false);
  expect(outputMatches('7\n', 'Number: 7\n', '', exact)).toBe(false);
});

test.each([
  ['{"a": 1, "b": "é"}', '{"b":"\\u00e9","a":1}', true],
  ['[1, 2]', '[2, 1]', false],
  ['12345678901234567890', '12345678901234567891', false],
])('as JSON, %s against %s is %s', (expected, got, matches) => {
  expect(outputMatches(expected, got, '', { ...exact, json: true })).toBe(matches);
});

test.each([
  ['9', 'Number: 9\n', true],
  ['Number: 3\n9', 'Number: 9\n', true],
  ['Number: 3\nSquare 9', 'Number: Square 9\n', true],
  ['9\nBye', 'Menu\n> 9\nMenu\n> Bye\n', true],
  ['9', 'Number: 19\n', false],
  ['9', 'Number: 90\n', false],
  ['Bye\n9', '> 9\n> Bye\n', false],
  ['Total: 3', 'Total: 5\n', false],
])('among prompts, %j against %j is %s', (expected, got, matches) => {
  expect(outputMatches(expected, got, '3\n', { ...exact, prompts: true })).toBe(matches);
});
