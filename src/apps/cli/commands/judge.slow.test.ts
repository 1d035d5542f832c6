import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { runCli } from '../../../../test/support/cli.js';
import { type ChatBody, type Respond, startOpenAiServer } from '../../../../test/support/openai-server.js';
import { hashValue } from '../../../core/hash.js';
import { evaluate } from '../../eval/evaluate.js';
import type { Judgement } from '../../eval/judging/index.js';

const cwd = mkdtempSync(join(tmpdir(), 'surefoot-judge-'));
const env = { PATH: process.env.PATH, SUREFOOT_HOME: join(cwd, 'home') };
const padding = Array.from({ length: 70 }, (_, n) => `value_${n} = "${hashValue(n).slice(0, 40)}"\n`).join('');

/** Two arms on four tasks. They write the same program for the last. */
beforeAll(async () => {
  const server = await startOpenAiServer((body) => {
    const word = JSON.stringify(body).includes('number 4') ? 'equal' : body.model === 'one' ? 'good' : 'poor';
    return `main.py\n\`\`\`python\nprint("${word}")\n${padding}\`\`\`\n`;
  });
  const tasks = [1, 2, 3, 4].map((n) => ({
    id: `t${n}`,
    language: 'python',
    requirement: `Print the number ${n}.`,
    checks: [],
  }));
  writeFileSync(join(cwd, 'set.jsonl'), tasks.map((task) => JSON.stringify(task)).join('\n'));
  const arms = Object.entries({ alpha: 'one', omega: 'two' }).map(([name, model]) => ({
    name,
    settings: { chain: 'single', model: `openai:${model}`, baseUrl: server.url, window: 32_000 },
  }));
  await evaluate(['set.jsonl'], { cwd, env, out: 'results', arms, metrics: false }).finally(server.close);
});
afterAll(() => rmSync(cwd, { recursive: true, force: true }));

const promptOf = (body: ChatBody): string => body.messages[1]?.content ?? '';
const fair: Respond = (body) =>
  `Better: ${promptOf(body).indexOf('good') < promptOf(body).indexOf('poor') ? 'first' : 'second'}`;

async function modelJudge(name: string, respond: Respond) {
  const server = await startOpenAiServer(respond);
  onTestFinished(server.close);
  const judge = async (...more: string[]): Promise<Judgement & { code: number }> => {
    const args = ['judge', 'results', '-m', `openai:${name}`, '--base-url', server.url, '--window', '16000', '--json'];
    const { code, stdout } = await runCli([...args, ...more], { cwd, env });
    return { code, ...JSON.parse(stdout) };
  };
  return { judge, requests: server.requests };
}

test('a model judges both orders, blind, and is never asked twice', async () => {
  const { judge, requests } = await modelJudge('fair', fair);
  expect(await judge()).toMatchObject({
    ...{ code: 0, a: 'alpha', n: 4, counts: { a: 3, b: 0, same: 1 }, shortened: 0 },
    aAmongDecided: { count: 3, n: 3, low: expect.closeTo(0.4385, 3), high: 1 },
  });
  expect(await judge('--arm', 'omega', '--arm', 'alpha')).toMatchObject({
    counts: { a: 0, b: 3 },
    usage: { calls: 0 },
  });
  expect(requests).toHaveLength(6);
  expect(JSON.stringify(requests)).not.toMatch(/alpha|omega|README|surefoot/i);
});

test('a model that favours a position picks no winner', async () => {
  const { judge } = await modelJudge('biased', () => 'Better: first');
  expect(await judge()).toMatchObject({ counts: { a: 0, b: 0, split: 3 }, aAmongDecided: { n: 0, rate: null } });
});

test('a reply without a ruling is not a tie', async () => {
  const { judge } = await modelJudge('vague', () => 'Both have their merits.');
  expect(await judge()).toMatchObject({ n: 1, pairs: 4, counts: { tie: 0 } });
});

test('a cap stops the judging, and the next sitting pays only for the rest', async () => {
  const { judge, requests } = await modelJudge('capped', fair);
  const stopped = await judge('--max-tokens', '7000');
  expect(stopped).toMatchObject({ code: 3, stop: { kind: 'budget' } });
  expect(stopped.usage.calls).toBeGreaterThan(0);
  expect(await judge()).toMatchObject({ code: 0, counts: { a: 3 } });
  expect(requests).toHaveLength(6);
});

test('programs are cut to a small window, and the result says so', async () => {
  const { judge, requests } = await modelJudge('small', fair);
  expect(await judge('--window', '2048')).toMatchObject({ counts: { a: 3 }, shortened: 3 });
  expect(promptOf(requests[0]!).match(/not shown/g)).toHaveLength(2);
});

test('a person judges blind, quits, and goes on later', async () => {
  const sit = (stdin: string): ReturnType<typeof runCli> =>
    runCli(['judge', 'results', '--person', '--json'], { cwd, env, stdin });
  const first = await sit('what?\n1\r\nq\n');
  const shownFirst = first.stderr.indexOf('good') < first.stderr.indexOf('poor') ? 'a' : 'b';
  expect(first.stderr).not.toMatch(/alpha|omega/);
  expect(JSON.parse(first.stdout)).toMatchObject({ n: 2, counts: { [shownFirst]: 1, same: 1 } });
  const second = await sit('t\ns\n');
  expect(second.stderr.match(/Program 1/g)).toHaveLength(2);
  expect(JSON.parse(second.stdout)).toMatchObject({ n: 3, counts: { [shownFirst]: 1, tie: 1 } });
  expect((await runCli(['judge', 'results', '--person', 'Ada'], { cwd, env })).stdout).toContain(
    'person:Ada has judged 1 of 4',
  );
});

test('a misspelt arm and runs from another store are usage errors', async () => {
  const misspelt = await runCli(['judge', 'results', '--person', '--arm', 'alpa', '--arm', 'omega'], { cwd, env });
  expect(misspelt).toMatchObject({ code: 2, stderr: expect.stringContaining('Did you mean "alpha"?') });
  const elsewhere = await runCli(['judge', 'results', '--person'], { cwd, env: { SUREFOOT_HOME: join(cwd, 'other') } });
  expect(elsewhere).toMatchObject({ code: 2, stderr: expect.stringContaining('is not in this store') });
});
