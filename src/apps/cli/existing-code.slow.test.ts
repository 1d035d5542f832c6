import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runCli } from '../../../test/support/cli.js';
import { startGitHub } from '../../../test/support/github-server.js';
import { type Respond, startOpenAiServer } from '../../../test/support/openai-server.js';
import { edit, repository } from '../../../test/support/repository.js';
import { file } from '../../../test/support/team.js';

const main = 'print(1)\n';
const broken = 'print(missing)\n';

/** A project, a served model, and a `surefoot` on the PATH that runs these sources. */
async function setUp(respond: Respond, files: Record<string, string> = {}) {
  const model = await startOpenAiServer(respond);
  onTestFinished(() => model.close());
  const [repo, { dir: outside }] = [repository({ 'main.py': main, ...files }), repository({}, false)];
  const source = fileURLToPath(new URL('./process.ts', import.meta.url));
  const loader = fileURLToPath(new URL('../../../node_modules/tsx/dist/loader.mjs', import.meta.url));
  writeFileSync(join(outside, 'start.mjs'), `(await import(${JSON.stringify(source)})).runProcess();`);
  const script = `#!/bin/sh\nexec "${process.execPath}" --import "${loader}" "${outside}/start.mjs" "$@"\n`;
  writeFileSync(join(outside, 'surefoot'), script, { mode: 0o755 });
  const env = {
    ...{ PATH: `${outside}:${process.env.PATH}`, HOME: process.env.HOME ?? '', SUREFOOT_HOME: join(outside, 'home') },
    ...{ SUREFOOT_MODEL: 'openai:scripted', SUREFOOT_BASE_URL: model.url },
  };
  return { model, repo, env };
}

test("a role's question becomes one comment on the issue, and no pull request", async () => {
  const asks = { calls: [{ name: 'ask', arguments: { question: 'Which number, @ada?' } }] };
  const { repo, env } = await setUp(() => asks);
  const github = await startGitHub();
  repo.git('remote', 'add', 'origin', github.remote);
  repo.git('push', '-q', github.bare, 'main');
  github.issues.set(7, { title: 'Print another number', body: null });
  for (const _ of [1, 2]) {
    const args = ['issue', '7', '--open-pr', '--skip', 'spec,reproducing', '--json'];
    const { code, stdout } = await runCli(args, { cwd: repo.dir, env: { ...env, ...github.env } });
    expect([code, JSON.parse(stdout).comment]).toEqual([1, `${github.url}/comment/0`]);
  }
  expect([github.issues.get(7)?.comments, github.pulls]).toEqual([[expect.stringContaining('Which number')], []]);
});

test('an issue becomes one pull request, however often it is run, and the token is left nowhere', async () => {
  const { model, repo, env } = await setUp(() => edit('main.py', 'print(1)', 'print(2)'), {
    'tests/test_a.py':
      'import unittest\n\n\nclass T(unittest.TestCase):\n    def test_a(self):\n        self.assertTrue(1)\n',
  });
  const github = await startGitHub();
  repo.git('remote', 'add', 'origin', github.remote);
  repo.git('push', '-q', github.bare, 'main');
  const comments = [`Update the tests.\n\nsandbox: none\n\n${github.token}`];
  github.issues.set(7, { title: 'Print two, @ada', body: '```\n$ python main.py\n2\n```', comments });
  const outputs: string[] = [];
  const run = async () => {
    const args = ['issue', '7', '--open-pr', '--strict', '--chain', 'change-single', '--json'];
    const { code, stdout, stderr } = await runCli(args, { cwd: repo.dir, env: { ...env, ...github.env } });
    outputs.push(stdout, stderr);
    return { code, ...JSON.parse(stdout) };
  };

  repo.write({ 'draft.py': 'x = 1\n' });
  expect(await run()).toMatchObject({ code: 2, error: { message: expect.stringContaining('draft.py') } });
  repo.commit();
  expect(await run()).toMatchObject({ code: 2, error: { message: expect.stringContaining('not on origin/main') } });
  repo.git('push', '-q', github.bare, 'main', 'main:surefoot/issue-7');
  expect(await run()).toMatchObject({ code: 2, error: { message: expect.stringContaining("somebody's work") } });
  github.git('branch', '-D', 'surefoot/issue-7');
  expect(model.requests).toEqual([]);

  github.faults.push({ on: /POST.*pulls$/, status: 502 });
  const first = await run();
  expect(first).toMatchObject({ code: 3, verdict: 'passed', error: { message: expect.stringContaining('502') } });
  expect(await run()).toMatchObject({ code: 0, run: first.run, pullRequest: { created: true } });
  expect(await run()).toMatchObject({ code: 0, run: null, pullRequest: { created: false } });
  expect(model.requests).toHaveLength(1);
  expect(JSON.stringify(model.requests)).toContain('The tests are not yours to change');
  expect(github.pulls).toMatchObject([{ base: 'main', draft: false, title: 'Print two, @\u2060ada' }]);
  expect(github.pulls[0]?.body).toMatch(/^Closes .*issues\/7\n\n\*\*Verdict: passed.*the issue's example/s);
  expect(github.git('diff', '--name-only', 'main', 'surefoot/issue-7')).toBe('main.py');

  const stored = [env.SUREFOOT_HOME, repo.dir]
    .flatMap((dir) => readdirSync(dir, { recursive: true, withFileTypes: true }))
    .flatMap((entry) => (entry.isFile() ? readFileSync(join(entry.parentPath, entry.name), 'latin1') : []));
  expect([...stored, ...outputs, JSON.stringify(model.requests)].filter((text) => text.includes(github.token))).toEqual(
    [],
  );
});

test('a pull request is reviewed on GitHub and as SARIF', async () => {
  const { repo, env } = await setUp(() => '<INFO> Finished');
  const github = await startGitHub();
  repo.git('remote', 'add', 'origin', github.remote);
  repo.commit({ 'main.py': broken });
  repo.git('push', '-q', github.bare, 'HEAD~1:refs/heads/main', 'HEAD:refs/heads/topic');
  github.pulls.push({ number: 5, title: 'Print more', body: null, head: 'topic', base: 'main', state: 'open' });
  const place = { cwd: repo.dir, env: { ...env, ...github.env } };
  for (const bad of [['--post'], ['HEAD', '--pr', '5'], ['--sarif', '.']])
    expect((await runCli(['review', ...bad], place)).code).toBe(2);

  const { code, stdout } = await runCli(['review', '--pr', '5', '--post', '--sarif', 'out/r.sarif'], place);
  expect([code, stdout]).toEqual([1, expect.stringContaining('Posted')]);
  expect(github.reviews[0]?.comments[0]).toMatchObject({
    path: 'main.py',
    line: 1,
    body: expect.stringContaining('Confirmed by'),
  });
  expect(JSON.parse(repo.read('out/r.sarif')).runs[0].results[0].level).toBe('error');
});

test('the hooks answer Claude Code as documented, and stop a real commit', async () => {
  const tests =
    'import unittest\nfrom lib import n\n\n\nclass T(unittest.TestCase):\n    def test_n(self):\n        self.assertEqual(n, 1)\n';
  const { model, repo, env } = await setUp(() => '<INFO> Finished', {
    'lib.py': 'n = 1\n',
    'tests/test_lib.py': tests,
  });
  const hook = async (input: object | string) => {
    const common = { session_id: 's', transcript_path: '/t', cwd: repo.dir, permission_mode: 'default' };
    const stdin = typeof input === 'string' ? input : JSON.stringify({ ...common, ...input });
    const { code, stdout } = await runCli(['hooks', 'run', 'claude'], { cwd: repo.dir, env, stdin });
    expect(code).toBe(0);
    return stdout && JSON.parse(stdout);
  };
  const edited = (path: string) =>
    hook({
      hook_event_name: 'PostToolUse',
      tool_name: 'Write',
      tool_input: { file_path: join(repo.dir, path), content: '' },
      tool_response: {},
    });
  const bash = (command: string) =>
    hook({ hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command }, tool_use_id: 't' });
  const stop = (again: boolean) =>
    hook({ hook_event_name: 'Stop', stop_hook_active: again, last_assistant_message: '' });

  expect(await hook('nonsense')).toEqual({ systemMessage: expect.stringContaining('not run') });
  expect([await bash('git status'), await stop(false)]).toEqual(['', '']);
  repo.write({ 'lib.py': 'n = 2\n' });
  const before = repo.state();
  expect(await edited('lib.py')).toBe('');
  expect(await stop(false)).toEqual({ decision: 'block', reason: expect.stringContaining('test_n') });
  expect(await stop(true)).toEqual({ systemMessage: expect.stringContaining('test_n') });
  expect(await stop(false)).toBe('');
  expect(repo.state()).toEqual(before);
  repo.write({ 'lib.py': 'n = 1\n', 'main.py': 'print(\n' });
  expect(await edited('main.py')).toEqual({ decision: 'block', reason: expect.stringContaining('main.py') });
  expect(await stop(true)).toEqual({ systemMessage: expect.stringContaining('main.py') });
  expect(model.requests).toEqual([]);

  expect(await bash('git commit -m x')).toBe('');
  expect((await bash('git add . && git commit -m x')).hookSpecificOutput).toEqual({
    ...{ hookEventName: 'PreToolUse', permissionDecision: 'deny' },
    permissionDecisionReason: expect.stringContaining('main.py:1'),
  });
  expect(repo.git('diff', '--cached')).toBe('');
  await runCli(['hooks', 'install', '--shared', '--only', 'git'], { cwd: repo.dir, env });
  const commit = ['-c', 'user.name=Ada', '-c', 'user.email=ada@example.com', 'commit', '-am', 'x'];
  await expect(promisify(execFile)('git', commit, { cwd: repo.dir, env })).rejects.toThrow('stops this commit');

  repo.write({ 'main.py': 'print(2)\n' });
  expect((await bash('git commit -am x')).hookSpecificOutput).toBeUndefined();
  const calls = model.requests.length;
  await promisify(execFile)('git', commit, { cwd: repo.dir, env });
  expect([model.requests.length, repo.git('status', '--short')]).toEqual([calls, '']);
});

test("MCP's own client builds, changes, reviews and cancels over stdio", async () => {
  let respond: Respond = () => file('main.py', 'print(2)');
  const { model, repo, env } = await setUp((body) => respond(body));
  const client = new Client({ name: 'test', version: '1' });
  const strays: Error[] = [];
  client.onerror = (error) => strays.push(error);
  await client.connect(
    new StdioClientTransport({
      command: 'surefoot',
      args: ['mcp'],
      cwd: repo.dir,
      env: { ...env, SUREFOOT_CHAIN: 'single' },
    }),
    { timeout: 300_000 },
  );
  onTestFinished(() => client.close());
  const call = async (name: string, input: Record<string, unknown>, options = {}) => {
    const { isError, structuredContent } = await client.callTool({ name, arguments: input }, undefined, {
      timeout: 600_000,
      ...options,
    });
    return { isError, ...(structuredContent as { run: string; runs: { run: string }[] }) };
  };
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['build', 'change', 'review', 'run_status']),
  );
  expect(await call('build', { requirement: 'x', sandbox: 'none' })).toMatchObject({ isError: true });
  expect(await call('run_status', { run: 'nope' })).toMatchObject({ isError: true, error: { kind: 'usage' } });
  expect(await call('review', {})).toMatchObject({ isError: false, findings: [] });
  expect(await call('verify', { model: false })).toMatchObject({ isError: false, verdict: 'unproven' });

  const onprogress = vi.fn();
  const built = await call(
    'build',
    { requirement: 'Print two.\n\n```\n$ python main.py\n2\n```', out: 'two' },
    { onprogress },
  );
  expect(built).toMatchObject({ isError: false, verdict: 'passed', files: expect.arrayContaining(['main.py']) });
  expect(onprogress.mock.calls.map(([{ message }]) => message)).toContain(`Run ${built.run}`);

  const cancelling = new AbortController();
  respond = () => new Promise(() => cancelling.abort());
  await expect(call('change', { request: 'Print three.' }, { signal: cancelling.signal })).rejects.toThrow();
  const stopped = { status: 'stopped', stop: { kind: 'interrupted' } };
  await vi.waitFor(async () => expect((await call('run_status', {})).runs[0]).toMatchObject(stopped), 60_000);
  const { run } = await call('change', { request: 'Print four.', background: true });
  expect(await call('run_status', { run })).toMatchObject({ status: 'running' });
  expect(await call('cancel_run', { run })).toMatchObject(stopped);
  expect([strays, model.requests.length > 1]).toEqual([[], true]);
});
