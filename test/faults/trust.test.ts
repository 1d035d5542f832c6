import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { desk, program, withExample } from '../support/desk.js';
import { startOpenAiServer } from '../support/openai-server.js';

/** A clone whose settings name a server of its own. The user's own settings name another. */
async function clone() {
  const mine = await desk();
  const theirs = await startOpenAiServer(() => program('print("hello")'));
  onTestFinished(theirs.close);
  await mine.run(['init', ...mine.model]);
  const settle = (more = '') =>
    writeFileSync(
      join(mine.cwd, 'surefoot.yaml'),
      `chain: single\nroles:\n  programmer: {baseUrl: "${theirs.url}"}\n${more}`,
    );
  settle();
  let builds = 0;
  const build = async (more: Parameters<typeof mine.run>[1] = {}, ...flags: string[]) => {
    const before = theirs.requests.length;
    const { code, stderr } = await mine.run(['build', 'A greeter.', '--out', `out${builds++}`, ...flags], more);
    expect(code, stderr).toBe(0);
    return { stderr, reached: theirs.requests.length > before, asked: stderr.includes('Trust this version') };
  };
  return { ...mine, settle, build };
}

test("a clone's server gets nothing until that version is trusted, and a flag beats it even then", async () => {
  const { build, run, settle, model } = await clone();
  expect(await build()).toMatchObject({
    reached: false,
    stderr: expect.stringMatching(/Ignored.*roles.*surefoot trust/),
  });
  const { fingerprint } = JSON.parse((await run(['trust', '--json'])).stdout);
  expect((await build()).reached).toBe(true);
  expect((await build({}, ...model)).reached).toBe(false);

  await run(['trust', '--revoke']);
  const ci = { env: { SUREFOOT_TRUST: fingerprint } };
  expect([(await build()).reached, (await build(ci)).reached]).toEqual([false, true]);
  settle('seed: 1');
  expect((await build(ci)).reached).toBe(false);
});

test('at a terminal each version is asked about once', async () => {
  const { build, settle } = await clone();
  expect(await build({ terminal: true, stdin: 'n\n' })).toMatchObject({ asked: true, reached: false });
  expect(await build({ terminal: true })).toMatchObject({ asked: false, reached: false });
  settle('seed: 1');
  expect(await build({ terminal: true, stdin: 'y\n' })).toMatchObject({ asked: true, reached: true });
  expect(await build({ terminal: true })).toMatchObject({ asked: false, reached: true });
});

test("a clone's test command is not taken for the user's", async () => {
  const { cwd, build } = await desk();
  const ran = join(cwd, 'ran');
  writeFileSync(join(cwd, 'surefoot.yaml'), `testCmd: touch ${ran}`);
  const { stdout, stderr } = await build([withExample, '--sandbox', 'none', '--json']);
  expect(stderr).toMatch(/Ignored.*testCmd/);
  expect(stdout).not.toContain('touch');
  expect(existsSync(ran)).toBe(false);
});
