import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { desk, program, withExample } from '../support/desk.js';
import type { Scripted } from '../support/openai-server.js';

const greeter = program('print("hello")');
const chain = `phases:
  - name: all
    steps:
      - { kind: write, assistant: programmer, prompt: "{{requirement}}" }
`;

/** The command, over HTTP, with one subtask that gets these replies in turn. */
async function answered(...replies: (string | Scripted)[]) {
  const { cwd, server, build, run } = await desk(() => replies.shift() ?? greeter);
  writeFileSync(join(cwd, 'one.yaml'), chain);
  const args = ['--chain', 'one.yaml', '--out', 'app', '--json'];
  return {
    cwd,
    run,
    requests: server.requests,
    async build(given = [withExample]) {
      const { code, stdout, stderr } = await build([...given, ...args]);
      return { code, stderr, result: JSON.parse(stdout) };
    },
  };
}

test.each<[string, string | Scripted, RegExp]>([
  ['prose only', 'I would use print.', /main\.py/],
  ['a file that the output limit cut', { text: 'main.py\n```python\nprint("hel")\n', finish: 'length' }, /cut off/],
  ['a line without end', { text: `main.py\n\`\`\`python\n${'print(1)\n'.repeat(900)}`, fault: 'stall' }, /cut off/],
  ['a path outside the project', greeter.replace('main.py', '../main.py'), /\.\.\/main\.py/],
])('%s is asked for again, with the reason', async (_name, reply, reason) => {
  const { cwd, requests, build } = await answered(reply);
  expect((await build()).result.verdict).toBe('passed');
  expect(requests).toHaveLength(2);
  const [heard, complaint] = requests[1]!.messages.slice(-2);
  expect(heard?.content.length).toBeLessThan(200);
  expect(complaint?.content).toMatch(reason);
  expect(readFileSync(join(cwd, 'app/main.py'), 'utf8')).toBe('print("hello")\n');
});

test.each<[string, Scripted]>([
  ['a rate limit', { status: 429, headers: { 'retry-after': '1' }, body: { error: { message: 'Slow down.' } } }],
  ['a server error', { status: 502, body: '<html>Bad gateway</html>' }],
  ['a dropped stream', { text: program('print("half")'), fault: 'drop' }],
])('after %s the same request is sent again', async (_name, reply) => {
  const { requests, build } = await answered(reply);
  expect((await build()).result).toMatchObject({ verdict: 'passed', usage: { calls: 1 } });
  expect(requests).toEqual([requests[0], requests[0]]);
});

test('a spent quota stops the run at once, and resume finishes it', async () => {
  const error = { code: 'insufficient_quota', message: 'You exceeded your current quota.' };
  const { requests, build, run } = await answered({ status: 429, body: { error } });
  const { code, result } = await build();
  expect([code, result.verdict, requests.length]).toEqual([3, null, 1]);
  expect((await run(['resume', result.run])).stdout).toMatch(/^PASSED/);
});

test('a reply without usage is used, and the bill is marked as estimated', async () => {
  const { build } = await answered({ text: greeter, usage: null });
  expect((await build()).result).toMatchObject({ verdict: 'passed', usage: { estimated: true } });
});

test.runIf(process.platform === 'linux').each([
  ['sandbox', [], /bubblewrap[\s\S]*--sandbox none/],
  ['interpreter', ['--sandbox', 'none'], /Python 3\.8 or later was not found/],
])('a missing %s is a set-up error, and costs no call', async (_name, flags, advice) => {
  const { cwd, requests, build } = await answered();
  vi.stubEnv('PATH', cwd);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { code, stderr } = await build([withExample, ...flags]);
  expect(stderr).toMatch(advice);
  expect([code, requests.length, existsSync(join(cwd, 'app'))]).toEqual([3, 0, false]);
});
