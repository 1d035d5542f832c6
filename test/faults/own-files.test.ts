import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { desk, program, withExample } from '../support/desk.js';
import { repository } from '../support/repository.js';
import { startStudio } from '../support/studio.js';

test('show --html replaces its own page and nothing else, and leaves out the server of a retried call', async () => {
  let calls = 0;
  const busy = {
    status: 503,
    headers: { 'retry-after': '0' },
    body: { error: { message: 'no route to 10.1.2.3:8080' } },
  };
  const { cwd, build, run, server } = await desk(() => (calls++ === 0 ? busy : program('print("hello")')));
  const { run: id } = JSON.parse((await build([withExample, '--out', 'app', '--json'])).stdout);
  const save = async (file: string) => (await run(['show', id, '--html', file])).code;
  symlinkSync(join(cwd, 'elsewhere'), join(cwd, 'link.html'));
  expect([await save('app/main.py'), await save('app'), await save('link.html')]).toEqual([2, 2, 2]);
  expect(readFileSync(join(cwd, 'app/main.py'), 'utf8')).toBe('print("hello")\n');

  expect([await save('run.html'), await save('run.html')]).toEqual([0, 0]);
  const data = /<script id="shared".*/.exec(readFileSync(join(cwd, 'run.html'), 'utf8'))![0];
  expect(data).toContain('"type":"ask.retried"');
  expect([new URL(server.url).host, '10.1.2.3'].filter((host) => data.includes(host))).toEqual([]);
});

test('review --sarif refuses a file of the user, and replaces its own', async () => {
  const { run, model } = await desk();
  const repo = repository({ 'main.py': 'print(1)\n' });
  const review = (file: string) => run(['review', '--sarif', file, ...model], { cwd: repo.dir });
  expect(await review('main.py')).toMatchObject({ code: 2, stderr: expect.stringContaining('did not write') });
  expect(repo.read('main.py')).toBe('print(1)\n');
  expect([(await review('a.sarif')).code, (await review('a.sarif')).code]).toEqual([0, 0]);
});

test('exports and recordings leave a file of the user as it is', async () => {
  const { cwd, run, build, server } = await desk();
  writeFileSync(join(cwd, 'notes.txt'), 'mine\n');
  const web = ['--gate', 'always', '--web', 'searxng', '--search-url', server.url, '--web-record', 'notes.txt'];
  const codes = [
    (await run(['calibrate', '--export', 'notes.txt'])).code,
    (await run(['experience', 'export', 'notes.txt'])).code,
    (await build([withExample, ...web])).code,
  ];
  expect([codes, readFileSync(join(cwd, 'notes.txt'), 'utf8')]).toEqual([[2, 2, 2], 'mine\n']);
});

test("an evaluation of one task keeps the studio's report of all, and a report takes no file of the user", async () => {
  const { cwd, home, run, model } = await desk();
  const task = (id: string) => JSON.stringify({ id, requirement: `Greet ${id}.`, language: 'python', checks: [] });
  writeFileSync(join(cwd, 'set.jsonl'), `${task('a')}\n${task('b')}\n`);
  for (const only of [[], ['--id', 'a']])
    expect((await run(['eval', 'set.jsonl', '--chain', 'single', '--no-metrics', ...model, ...only])).code).toBe(0);
  const { api } = await startStudio({ home, cwd, env: {} });
  const reports = (await (await api('/evaluations')).json()) as { tasks: number }[];
  expect(reports.map(({ tasks }) => tasks).sort()).toEqual([1, 2]);

  mkdirSync(join(cwd, 'site'));
  writeFileSync(join(cwd, 'site/report.html'), '<h1>Mine</h1>');
  const report = async (out: string) => (await run(['eval-report', 'eval-set', '--out', out])).code;
  expect([await report('site'), await report('new'), await report('new')]).toEqual([2, 0, 0]);
  expect(readdirSync(join(cwd, 'site'))).toEqual(['report.html']);
});

test('~ is the home folder in the studio and after an equals sign, and a blank folder is refused', async () => {
  const { cwd, home, build, server } = await desk();
  const env = { PATH: process.env.PATH, HOME: join(cwd, 'ada'), SUREFOOT_BASE_URL: server.url };
  await build([withExample, '--out=~/first'], { env });
  const { api } = await startStudio({ home, cwd, env });
  const start = { text: withExample, settings: { model: 'openai:scripted', chain: 'single' } };
  expect((await api('/runs', { ...start, repo: ' ' })).status).toBe(400);
  await api('/runs', { ...start, out: '~/projects/adder' });
  await vi.waitUntil(() => existsSync(join(env.HOME, 'projects/adder/main.py')), { timeout: 60_000 });
  expect([existsSync(join(env.HOME, 'first/main.py')), existsSync(join(cwd, '~'))]).toEqual([true, false]);
});

test('a failed change is not offered for merging', async () => {
  const { run, model } = await desk(() => program('print(2)'));
  const repo = repository({ 'main.py': 'print(1)\n' });
  const flags = ['--chain', 'change-single', '--test-cmd', 'grep -q 1 main.py', ...model];
  const { code, stdout } = await run(['change', 'In main.py, print 2.', ...flags], { cwd: repo.dir });
  expect(code).toBe(1);
  expect(stdout).toMatch(/git show/);
  expect(stdout).not.toMatch(/git (merge|apply)/);
});
