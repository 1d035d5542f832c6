import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runCli } from '../../../../test/support/cli.js';
import { type ChatBody, type Scripted, startOpenAiServer } from '../../../../test/support/openai-server.js';
import { searxngServer, snippet } from '../../../../test/support/search-servers.js';
import { readTasks } from '../tasks.js';
import { partsOf } from './parts.js';
import type { PresetReport } from './ua-chatdev.js';

const program = (line: string): string => `main.py\n\`\`\`python\n${line}\n\`\`\`\n`;

async function lab(count: number, calibrateOn: number, guess = -0.2) {
  const cwd = mkdtempSync(join(tmpdir(), 'surefoot-preset-'));
  const rows = Array.from({ length: count }, (_, at) => `Day_${at},Print the number ${at + 1}.,Group_${at % 2}`);
  writeFileSync(join(cwd, 'srdd.csv'), ['Name,Description,Category', ...rows].join('\n'));
  const { calibration, comparison } = partsOf(await readTasks([join(cwd, 'srdd.csv')]), { calibrateOn });
  let stopAt: { request: number; stop: AbortController } | undefined;

  // On the first task that is compared, the model guesses, and is wrong unless it is shown the web's snippet.
  function respond({ messages }: ChatBody): Scripted {
    if (server.requests.length === stopAt?.request) stopAt.stop.abort();
    const prompt = messages.map(({ content }) => content).join('\n');
    if (/Let us agree/.test(prompt)) return { text: '<INFO> Python' };
    if (/You are (the )?(Code )?Reviewer/i.test(messages[0]?.content ?? '')) return { text: '<INFO> Finished' };
    const guesses = prompt.includes(comparison[0]?.requirement ?? '') && !prompt.includes(snippet);
    const rank = calibration.findIndex(({ requirement }) => prompt.includes(requirement)) + 1;
    return guesses
      ? { text: program('print(day)'), logprob: guess }
      : { text: program('print(1)'), logprob: -rank / 1000 };
  }
  const server = await startOpenAiServer(respond);
  onTestFinished(() => server.close().finally(() => rmSync(cwd, { recursive: true, force: true })));
  const env = { PATH: process.env.PATH, SUREFOOT_HOME: join(cwd, 'home') };
  const common = ['eval', 'srdd.csv', '--preset', 'ua-chatdev', '--calibrate-on', String(calibrateOn), '--jobs', '2'];
  const model = ['-m', 'openai:scripted', '--base-url', server.url, '--embedder', 'none'];
  return {
    ...{ cwd, env, server },
    run(args: string[], interruptAt = -1) {
      stopAt = { request: interruptAt, stop: new AbortController() };
      return runCli([...common, ...model, ...args], { cwd, env, signal: stopAt.stop.signal });
    },
  };
}

test('the preset calibrates, resumes, and prints the three tables', async () => {
  const { cwd, env, server, run } = await lab(53, 51);
  const web = await searxngServer();
  const live = ['--web', 'searxng', '--search-url', web.url, '--web-record', 'web.jsonl', '--out', 'out'];

  const stopped = await run(live, 5);
  expect([stopped.code, existsSync(join(cwd, 'out/thresholds.json'))]).toEqual([3, false]);
  const { code, stdout } = await run(live);
  const text = stdout.replace(/ +/g, ' ');
  expect(code).toBe(0);
  expect(text).toMatch(/1\. Quality\n.*\nGPT-Engineer\* published 2 .*\nMetaGPT\*.*\nChatDev\*.*\nUA-ChatDev\*/);
  expect(text).toMatch(/2\. Software statistics\nARM N TIME TOKENS FILES LINES\nGPT-Engineer\* 2 \S+ \S+ 1 1\n/);
  expect(text).toMatch(
    /3\. Ablation.*gate-off\* strict 2 1\.000 \S+ 0\.500 .*UA-ChatDev\* strict 2 1\.000 \S+ 1\.000/s,
  );
  expect(text).toMatch(/ua-chatdev against gate-off 0 \(.*?\) \+50 /);
  expect(text).toContain('writing 1/2 50% (9-91) 1 1 0');
  // The scores of the 51 correct replies are 0.001 to 0.051. At the default of 0.5 the gate would not have triggered.
  expect(text).toContain('writing 51 51 0.0460');
  expect(readFileSync(join(cwd, 'out/report.html'), 'utf8')).toContain('<h2>The gate</h2>');
  expect((await runCli(['eval-report', 'out'], { cwd, env })).stdout).toMatch(/ua-chatdev +2 +all +1\/4/);
  expect(JSON.parse((await runCli(['calibrate', '--list', '--json'], { cwd, env })).stdout).profiles).toEqual([]);

  const asked = server.requests.length;
  const again: PresetReport = JSON.parse((await run([...live, '--json'])).stdout);
  expect([again.complete, again.thresholds?.tasks, server.requests.length]).toEqual([true, 51, asked]);
  expect((await run([...live, '--calibrate-on', '52'])).stderr).toContain('a calibration with other tasks');
  expect([server.requests.length, web.requests.length]).toEqual([asked, 1]);
}, 300_000);

test('recorded web results repeat the experiment without the web', async () => {
  const { run } = await lab(2, 1, -0.9);
  const web = await searxngServer();
  const live = await run(['--web', 'searxng', '--search-url', web.url, '--web-record', 'web.jsonl', '--json']);
  const replay = await run(['--web-replay', 'web.jsonl', '--out', 'replay', '--json']);
  const outcomes = (json: string) =>
    (JSON.parse(json) as PresetReport).results.map(({ scores, gate }) => ({ scores, gate }));
  expect(live.stderr).toContain('every threshold is the default');
  expect(outcomes(live.stdout).map(({ scores }) => scores.strictE)).toEqual([0, 1, 0, 0, 0]);
  expect(outcomes(replay.stdout)).toEqual(outcomes(live.stdout));
  expect(web.requests).toHaveLength(1);
}, 120_000);

test('what cannot work is refused before anything is spent', async () => {
  const { cwd, server, run } = await lab(3, 2);
  const refusals: [string[], string][] = [
    [['--gate', 'always'], '--arm always:chain=ua-chatdev,gate=always'],
    [['--chain', 'sop'], 'Two arms are named "sop"'],
    [['--calibrate-on', '3'], 'leave none'],
    [['--web', 'brave'], 'BRAVE_API_KEY'],
    [['--web-replay', 'absent.jsonl'], 'no recording'],
  ];
  for (const [args, message] of refusals) {
    expect(await run(args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  }
  expect(server.requests).toEqual([]);
  expect(existsSync(join(cwd, 'eval-srdd-ua-chatdev/calibration'))).toBe(false);
});
