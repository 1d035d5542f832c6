import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { callStep } from './calls.js';

const imports = { code: 'from datetime import *; from decimal import Decimal' };

test.each([
  ['datetime(2026, 1, 5, 9)', 'datetime.datetime(2026, 1, 5, 9, 0)', true],
  ['datetime(2026, 1, 5, 9)', 'datetime(2026,1,5,9)', true],
  ['datetime(2026, 1, 5, 9)', 'datetime(2026, 1, 5, 9, 0, 0)', true],
  ['datetime(2026, 1, 5, 9)', 'datetime(2026, 1, 5)', false],
  ['datetime(2026, 1, 5, 9, 0, 30)', 'datetime(2026, 1, 5, 9, 0, 30)', true],
  ['[date(2026, 1, 5), time(9)]', '[date(2026, 1, 5), time(9, 0)]', true],
  ['timedelta(hours=1)', 'datetime.timedelta(seconds=3600)', true],
  ["Decimal('1.50')", 'Decimal("1.50")', true],
  ["'date(1)'", '"date(1)"', true],
  ['{1, 10, 2}', '{2,10,1}', true],
  ["{'a, b', 'c: d'}", '{"c: d", "a, b"}', true],
  ['{1, 2}', '{1, 3}', false],
  ['[1, 2]', '{1, 2}', false],
  ["{'a': 1, 'b': [2, 3]}", '{"a":1,"b":[2,3]}', true],
  ["'0.1(6)'", '0.1(6)', true],
  ["'3 time(s)'", '3 time(s)', true],
])('%s is %s: %s', (code, result, isMet) => {
  const step = callStep([imports, { code, result }], undefined);
  expect(spawnSync('sh', ['-c', String(step?.command)], { encoding: 'utf8' }).stdout === step?.stdout).toBe(isMet);
});

test.each(['timedelta(hours=1)', "{'a': {2, 1}}", 'datetime(2026, 1, 5, tzinfo=timezone.utc)'])(
  '%s is not held against what Python shows for it',
  (result) => expect(callStep([{ code: 'due()', result }], undefined)).toBeNull(),
);
