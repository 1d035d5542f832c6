import { expect, test } from 'vitest';
import { capture } from '../../../../test/support/cli.js';
import { resultsCsv } from '../../eval/publish.js';
import { reportOf } from '../../eval/report.js';
import type { TaskResult } from '../../eval/results.js';
import { evalText } from './eval.js';
import { watchEvaluation } from './eval-progress.js';
import { styleFor } from './style.js';

function result(arm: string, task: string, solved: boolean, more: Partial<TaskResult> = {}): TaskResult {
  const usage = { calls: 1, promptTokens: 100, completionTokens: 20, costUsd: null, cachedCalls: 0, durationMs: 2000 };
  const hidden = { passed: Number(solved), total: 1 };
  return {
    arm,
    task,
    taskHash: task,
    tier: 'all',
    run: 'r',
    verdict: 'passed',
    hidden,
    solved,
    ...usage,
    scores: {},
    ...more,
  };
}

test('the table pairs only tasks that both arms have, and times only uncached runs', () => {
  const arms = ['sop', 'ours'].map((name) => ({
    name,
    chain: name,
    model: 'm',
    settings: {},
    fingerprint: name,
    reimplementation: name === 'sop',
  }));
  const results = [
    result('sop', 'a', false),
    result('ours', 'a', true, { durationMs: null }),
    result('ours', 'b', false, { verdict: 'failed' }),
  ];
  const report = reportOf({ head: { format: 1, id: 'e', createdAt: '', taskSets: ['s'], arms }, results }, ['a', 'b']);
  const text = evalText(report, '/', styleFor(capture(), {})).replace(/ +/g, ' ');
  expect(report.complete).toBe(false);
  expect(text).toContain('ours 2 1/2 50% (9-91) 1 120 unknown 2s (n=1)');
  expect(text).toContain('ours against sop 1 1 0 +100');
  expect(text).toContain('ours 1/1 100% (21-100) 1/1 100% (21-100) 0/1 0% (0-79)');
  expect(text).toMatch(/sop\* 1 0\/1.*re-implementation/s);
});

test('no cell of the CSV is a formula, and numbers stay numbers', () => {
  const csv = resultsCsv([result('a', '=1+1', true, { tier: '@x', scores: { k: -0.5, strictE: null } })]);
  expect(csv.split('\n')[1]).toBe("a,'=1+1,'@x,,,r,passed,,1,1,1,1,0,100,20,,2000,-0.5,");
});

test('the time left follows from the runs of this sitting', () => {
  const stream = capture();
  let now = 0;
  const progress = watchEvaluation(stream, {}, () => now);
  progress.show({ type: 'planned', total: 10, kept: 6 });
  now = 20_000;
  progress.show({ type: 'result', result: result('a', 't\x1b[2J', true) });
  expect(stream.text).toContain('[7/10, about 1m left]');
  expect(stream.text).not.toContain('\x1b');
});
