import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runCli } from '../../../test/support/cli.js';
import { type Respond, startOpenAiServer, type TestServer } from '../../../test/support/openai-server.js';
import { listRuns } from '../../run/inspect.js';
import { type EvalOptions, evaluate } from './evaluate.js';
import { reportOn } from './report.js';

const task = (factor: number): object => ({
  id: `times-${factor}`,
  language: 'python',
  requirement: `Multiply the argument by ${factor}.\n\n$ python3 main.py 1\n${factor}\n`,
  checks: [{ name: 'secret-check', steps: [{ args: ['7717'], stdout: `${7717 * factor}\n` }] }],
});
const code = (expression: string): string => `main.py\n\`\`\`python\nimport sys\nprint(${expression})\n\`\`\`\n`;
const factorIn = (body: object): string => /argument by (\d+)/.exec(JSON.stringify(body))?.[1] ?? '';
const right: Respond = (body) => code(`int(sys.argv[1]) * ${factorIn(body)}`);
const wrongAtFirst: Respond = (body) => (JSON.stringify(body).includes('Failed check') ? right(body) : code('0'));
const chains = (...names: string[]): EvalOptions['arms'] => names.map((chain) => ({ settings: { chain } }));

interface Lab {
  cwd: string;
  server: TestServer;
  run(options?: EvalOptions): ReturnType<typeof evaluate>;
}

async function lab(respond: Respond, tasks: object[]): Promise<Lab> {
  const cwd = mkdtempSync(join(tmpdir(), 'surefoot-eval-test-'));
  const server = await startOpenAiServer(respond);
  onTestFinished(() => server.close().finally(() => rmSync(cwd, { recursive: true, force: true })));
  writeFileSync(join(cwd, 'set.jsonl'), tasks.map((one) => JSON.stringify(one)).join('\n'));
  const shared = {
    cwd,
    home: join(cwd, 'home'),
    env: { PATH: process.env.PATH },
    arms: chains('single'),
    metrics: false,
  };
  const model = { model: 'openai:scripted', baseUrl: server.url };
  return {
    cwd,
    server,
    run: (options = {}) =>
      evaluate(['set.jsonl'], { ...shared, ...options, settings: { ...model, ...options.settings } }),
  };
}

test('arms share first replies, are paired, and leave results that stand alone', async () => {
  const { cwd, server, run } = await lab(wrongAtFirst, [task(2), task(3)]);
  const report = await run({ arms: chains('single', 'single-repair'), cache: true, jobs: 2 });

  expect(report.unfinished).toEqual([]);
  expect(report.arms.map(({ name, n, passed }) => [name, n, passed])).toEqual([
    ['single', 2, 0],
    ['single-repair', 2, 2],
  ]);
  expect(report.comparisons).toMatchObject([{ n: 2, onlyA: 0, onlyB: 2, difference: 1 }]);
  expect(server.requests).toHaveLength(4);
  expect(report.arms.map(({ calls }) => calls.mean)).toEqual([1, 2]);
  expect(report.results.filter(({ cachedCalls }) => cachedCalls > 0).map(({ durationMs }) => durationMs)).toEqual([
    null,
    null,
  ]);
  expect(JSON.stringify(server.requests)).not.toMatch(/7717|secret-check/);
  for (const name of ['results.jsonl', 'evaluation.json', 'report.json']) {
    const text = readFileSync(join(report.out, name), 'utf8');
    for (const secret of ['Multiply', 'secret-check', cwd, server.url]) expect(text).not.toContain(secret);
  }
  rmSync(join(cwd, 'home'), { recursive: true });
  expect((await reportOn([report.out])).arms).toEqual(report.arms);
  const later = await run({ arms: chains('single'), out: 'later', baselines: [report.out] });
  expect([later.complete, later.comparisons.length, server.requests.length]).toEqual([true, 1, 4]);
});

test('an interrupted evaluation resumes its half-done run, and takes more tasks and arms', async () => {
  const stop = new AbortController();
  const { cwd, server, run } = await lab(
    (body) => {
      if (server.requests.length === 2) stop.abort();
      return wrongAtFirst(body);
    },
    [task(2), task(3)],
  );
  const first = await run({ arms: chains('single-repair'), id: ['times-2'], signal: stop.signal });
  expect([first.complete, first.results]).toEqual([false, []]);

  appendFileSync(join(first.out, 'results.jsonl'), '{"arm":"single-re');
  const second = await run({ arms: chains('single-repair'), id: ['times-2'] });
  expect(second.results).toMatchObject([{ solved: true, calls: 2 }]);
  expect(server.requests).toHaveLength(3);
  expect(await listRuns({ home: join(cwd, 'home') })).toHaveLength(1);

  const third = await run({ arms: chains('single-repair', 'bare') });
  expect([third.complete, third.results.length, server.requests.length]).toEqual([true, 4, 7]);
  await expect(run({ arms: chains('bare'), settings: { seed: 5 } })).rejects.toThrow('other settings (seed)');
});

test('a provider that refuses is not scored, and tasks that it always refuses do not block the rest', async () => {
  let down = true;
  const refused = new Set<string>();
  const { run } = await lab((body) => {
    if (down) refused.add(factorIn(body));
    return refused.has(factorIn(body)) ? { status: 401, body: { error: { message: 'No.' } } } : right(body);
  }, [2, 3, 4, 5].map(task));
  const outage = await run();
  expect([outage.complete, outage.results.length, outage.unfinished.length]).toEqual([false, 0, 3]);
  expect(outage.arms[0]?.solved.rate).toBeNull();

  down = false;
  const after = await run();
  expect([after.arms[0]?.passed, after.unfinished.length]).toEqual([1, 3]);
});

test('a verdict that the hidden checks refute is counted, and a budget ends repair with a result', async () => {
  const { run } = await lab((body) => code(factorIn(body) === '2' ? 'int(sys.argv[1]) + 1' : '0'), [task(2), task(3)]);
  const { arms, results } = await run({ arms: chains('single-repair'), settings: { maxTokens: 1500 } });
  expect(arms[0]?.honesty).toMatchObject({ passedHolds: { count: 0, n: 1 }, failedWrong: { count: 0, n: 1 } });
  for (const result of results) expect(result.promptTokens + result.completionTokens).toBeLessThanOrEqual(1500);
});

test('the line of documents ends in a program', async () => {
  const { server, run } = await lab(
    (body) => (/The customer.s requirement, which/.test(JSON.stringify(body)) ? right(body) : 'Files:\n- main.py: all'),
    [task(2)],
  );
  const { results } = await run({ arms: chains('sop') });
  expect(results).toMatchObject([{ solved: true }]);
  expect(JSON.stringify(server.requests.slice(0, 3))).toMatch(/Product Manager.*Architect.*Project Manager/);
});

test('a task with a base is judged on the base with the change laid over it', async () => {
  const base = { 'main.py': 'import sys\nprint(0)\n', 'factor.py': 'FACTOR = 2\n' };
  const reply = 'main.py\n```python\nimport sys\nfrom factor import FACTOR\nprint(int(sys.argv[1]) * FACTOR)\n```\n';
  const { cwd, run } = await lab(() => reply, [{ ...task(2), base }]);
  // Results often lie in a repository, which ignores their projects.
  execFileSync('git', ['init', '-q'], { cwd });
  expect(await run({ arms: chains('change-single') })).toMatchObject({ unfinished: [], results: [{ solved: true }] });
});

test('a time limit that passes during an outage is not scored, and the task gets a fresh run', async () => {
  let down = true;
  const busy = { status: 503, headers: { 'retry-after': '60' }, body: { error: { message: 'Busy.' } } };
  const { run } = await lab((body) => (down ? busy : right(body)), [task(2)]);
  const settings = { maxTime: '20s' };
  expect(await run({ settings })).toMatchObject({ results: [], unfinished: [{ task: 'times-2' }] });
  down = false;
  expect(await run({ settings })).toMatchObject({ complete: true, results: [{ solved: true }] });
});

test('the command prints its arms, and adds the metrics to results that were made without them', async () => {
  const { cwd, server } = await lab(right, [task(2)]);
  const setup = { cwd, env: { PATH: process.env.PATH, SUREFOOT_HOME: join(cwd, 'home') } };
  const args = ['eval', 'set.jsonl', '--chain', 'single', '-m', 'openai:scripted', '--base-url', server.url];
  const first = await runCli([...args, '--no-metrics', '--json'], setup);
  expect([first.code, JSON.parse(first.stdout).arms]).toMatchObject([0, [{ name: 'single', n: 1, passed: 1 }]]);
  const second = await runCli([...args, '--embedder', 'none'], setup);
  expect(second.stdout).toMatch(/single\* +strict +1( +1\.000 \(0\.21-1\.00\)){2} +not run/);
  expect(server.requests).toHaveLength(1);
  expect(readFileSync(join(cwd, 'eval-set/report.html'), 'utf8')).toContain('Published metrics');
  expect((await runCli(['eval-report', 'eval-set'], setup)).stdout).toContain('1/1 100%');
  expect((await runCli([...args, '--sample', '0'], setup)).code).toBe(2);
});
