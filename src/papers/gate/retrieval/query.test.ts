import { expect, test } from 'vitest';
import { buildQuery, type Doubt } from './query.js';

const query = (doubt: Partial<Doubt>) =>
  buildQuery({ language: 'python', requirement: '', code: '', spans: [], ...doubt });

test.each([
  ['python', 'import calendar as cal\ndays = cal.monthrange(y, m)', 'calendar.monthrange'],
  ['python', 'from os.path import (\n  join,\n  splitext as ext,\n)\nos_name = 1\ntotal = ext(x)', 'os.path.splitext'],
  ['python', 'import sys, zlib\r\nzlib.crc32(data)\r\n', 'zlib.crc32'],
  ['python', 'from datetime import date\ndate.fromisoformat(text)', 'datetime.date.fromisoformat'],
  ['javascript', "const { createHash: make } = require('node:crypto');\nmake('md5')", 'crypto.createHash'],
  ['javascript', "const fsp = require('fs').promises;\nfsp.opendir(dir)", 'fs/promises.opendir'],
  ['typescript', "import * as z from 'node:zlib';\nz.gzipSync(data)", 'zlib.gzipSync'],
  ['javascript', "import { parseArgs as read } from 'util';\nread({})", 'util.parseArgs'],
])('an alias in %s is resolved: %j', (language, code, symbol) => {
  const spans = [{ text: code.trim().split('\n').at(-1) ?? '' }];
  expect(query({ language, code, spans }).symbols[0]).toBe(symbol);
});

test("the model's own names, strings and comments are no symbols", () => {
  const code = 'import sys\nfrom utils import tidy\nfrom . import near\ntotal.add(tidy(near), "sys.nope")  # sys.never';
  expect(query({ code, spans: [{ text: 'total.add(tidy' }] }).symbols).toEqual([]);
});

test('what the failure blames comes first, then the doubts in their order, the requirement and the rest', () => {
  const { symbols, text } = query({
    requirement: 'Use the decimal module to round prices.',
    code: 'import math, heapq\nmath.floor(a)\nheapq.nsmallest(2, prices)\nmath.isqrt(b)\nmath.round(c)',
    spans: [{ text: 'qrt' }, { text: '2, prices' }],
    failure: "AttributeError: module 'math' has no attribute 'round'",
  });
  expect(symbols).toEqual(['math.round', 'math.isqrt', 'heapq.nsmallest', 'decimal', 'math.floor', 'math']);
  expect(text).toMatch(/^python math\.round math\.isqrt AttributeError .* prices$/);
});

test("a variable's methods are those of the class that made it, but its fields are not", () => {
  const code = 'import argparse\np = argparse.ArgumentParser()\np.add_flag("-v")\nprint(p.prog)';
  const { symbols } = query({ code, spans: [{ text: 'add_flag' }] });
  expect(symbols).toEqual(['argparse.ArgumentParser.add_flag', 'argparse.ArgumentParser', 'argparse']);
});

test.each([
  ['Print the time, a random string and the code in test.txt.', []],
  ['Use `random`, the time module and zlib.', ['random', 'time', 'zlib']],
  ['Call statistics.median. Use the csv and json modules.', ['statistics.median', 'csv', 'json']],
])('the modules that %j names', (requirement, symbols) => {
  expect(query({ requirement }).symbols).toEqual(symbols);
});

test('a language with no library reader still gives words to search for', () => {
  expect(query({ language: 'go', requirement: 'Parse a date.', spans: [{ text: 'time.ParseInLocation' }] })).toEqual({
    language: 'go',
    text: 'go time parse location date',
    symbols: [],
  });
});
