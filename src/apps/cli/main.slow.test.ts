import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { desk, program, withExample } from '../../../test/support/desk.js';

test('delivers into a folder with a space, and runs and show tell of it', async () => {
  const { cwd, server, run, build } = await desk();
  const words = '{{name}} "double" \'single\' <b>& 🙂 挨拶をする';
  writeFileSync(join(cwd, 'need.md'), `\uFEFF${words}\n${withExample}`.replaceAll('\n', '\r\n'));
  const built = await build(['--file', 'need.md', '--out', 'my app']);
  expect(built.stdout).toMatch(/^PASSED[\s\S]*cd 'my app'\n {2}python3 main\.py/);
  expect(built.code).toBe(0);
  expect(built.stdout + built.stderr).not.toContain('\x1b');
  expect(readFileSync(join(cwd, 'my app/main.py'), 'utf8')).toContain('hello');
  const prompt = server.requests[0]!.messages.map(({ content }) => content).join('\n');
  expect(prompt).toContain(`${words}\n${withExample.trimEnd()}`);
  expect(prompt).not.toMatch(/[\r\uFEFF]/);

  const { runs } = JSON.parse((await run(['runs', '--json'])).stdout);
  expect(runs).toMatchObject([{ verdict: 'passed', out: join(cwd, 'my app'), usage: { calls: 1 } }]);
  expect((await run(['runs'])).stdout).toMatch(new RegExp(`${runs[0].run} +passed`));
  const shown = await run(['show', runs[0].run, '--transcript']);
  expect(shown.stdout).toMatch(/system\n[\s\S]*reply \(.*\)\n[\s\S]*print\("hello"\)[\s\S]*tokens\)[\s\S]*PASSED/);
});

test('a failed program exits with 1', async () => {
  const { build } = await desk(() => program('print("bye")'));
  const { code, stdout } = await build(['--file', '-', '--json'], { stdin: withExample });
  expect([code, JSON.parse(stdout).verdict]).toEqual([1, 'failed']);
});

test('a stopped run names the command that finishes it, and keeps its settings', async () => {
  const { run, build } = await desk();
  const stopped = await build(['A Python command that greets.', '--max-tokens', '5', '--strict', '--json']);
  const object = JSON.parse(stopped.stdout);
  expect([stopped.code, object.verdict, object.usage.calls]).toEqual([3, null, 0]);
  expect(stopped.stderr).toContain(`surefoot resume ${object.run}`);
  const resumed = await run(['resume', object.run, '--max-tokens', '99999', '--json']);
  expect([resumed.code, JSON.parse(resumed.stdout).verdict]).toEqual([1, 'unproven']);
});
