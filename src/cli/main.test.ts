import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { type CliSetup, runCli } from '../../test/support/cli.js';
import { type Respond, startOpenAiServer } from '../../test/support/openai-server.js';

const program = (code: string): string => `main.py\n\`\`\`python\n${code}\n\`\`\`\n`;
const greeter = program('print("hello")');
const withExample = 'A Python command that greets.\n\n```\n$ python main.py\nhello\n```\n';

/** A folder, a home and a scripted server. OLLAMA_HOST points at that server, so that nothing else is ever called. */
async function desk(respond: Respond = () => greeter, key?: string) {
  const cwd = mkdtempSync(join(tmpdir(), 'surefoot-cli-'));
  const server = await startOpenAiServer(respond, { key });
  onTestFinished(async () => {
    await server.close();
    rmSync(cwd, { recursive: true });
  });
  const home = join(cwd, 'home');
  const env = { PATH: process.env.PATH, SUREFOOT_HOME: home, OLLAMA_HOST: server.url };
  const model = ['--model', 'openai:scripted', '--base-url', server.url];
  const run = (args: string[], more: Partial<CliSetup> = {}) =>
    runCli(args, { cwd, ...more, env: { ...env, ...more.env } });
  const build = (args: string[], more?: Partial<CliSetup>) =>
    run(['build', '--chain', 'single', ...model, ...args], more);
  return { cwd, home, server, model, run, build };
}

describe('build', () => {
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

  test('a wrong key is named at once, and no folder is left', async () => {
    const { cwd, build } = await desk(undefined, 'right');
    const { code, stderr } = await build([withExample, '--out', 'app'], {
      env: { OPENAI_API_KEY: 'sk-wrong-key-123' },
    });
    expect([code, existsSync(join(cwd, 'app'))]).toEqual([2, false]);
    expect(stderr).toContain('OPENAI_API_KEY');
    expect(stderr).not.toContain('sk-wrong-key-123');
  });

  test.each([
    [[], /requirement is empty/],
    [['a', 'b'], /too many arguments[\s\S]*quotes/],
    [['a', '--file', 'taken/mine'], /both/],
    [['--file', 'nowhere'], /cannot be read from nowhere/],
    [['--file', 'binary'], /UTF-8/],
    [['--file', 'huge'], /larger than 1 MiB/],
    [['a', '--max-cots', '1'], /--max-cots[\s\S]*--max-cost/],
    [['a', '--max-time', '30'], /ambiguous/],
    [['a', '--chain', 'chatdv'], /chatdv[\s\S]*"chatdev"/],
    [['a', '--role-model', 'programer=openai:scripted'], /programer[\s\S]*"programmer"/],
    [['a', '--out', 'taken'], /taken/],
  ])('%j is refused before any call', async (args, expected) => {
    const { cwd, server, build } = await desk();
    mkdirSync(join(cwd, 'taken'));
    writeFileSync(join(cwd, 'taken/mine'), 'mine');
    writeFileSync(join(cwd, 'binary'), Buffer.from([0xc3, 0x28]));
    writeFileSync(join(cwd, 'huge'), 'a'.repeat(2 ** 20 + 1));
    const { code, stdout, stderr } = await build([...args, '--json']);
    expect(stderr).toMatch(expected);
    expect(stderr).not.toMatch(/\n\s+at /);
    expect([code, JSON.parse(stdout).error.kind, server.requests.length]).toEqual([2, 'usage', 0]);
    expect(readdirSync(join(cwd, 'taken'))).toEqual(['mine']);
  });
});

test('help is no error; a missing or misspelt command is', async () => {
  const { run } = await desk();
  expect(await run(['--help'])).toMatchObject({ code: 0, stdout: expect.stringContaining('doctor') });
  expect(await run([])).toMatchObject({ code: 2, stdout: '' });
  expect(await run(['biuld'])).toMatchObject({ code: 2, stderr: expect.stringContaining('Did you mean build?') });
});

describe('init', () => {
  test('saves what it finds, but never the key, and the next command uses it', async () => {
    const { home, server, run } = await desk();
    const env = { OPENAI_BASE_URL: server.url, OPENAI_API_KEY: 'sk-secret' };
    expect((await run(['init'], { env })).stdout).toContain('Saved openai:scripted');
    expect(readFileSync(join(home, 'surefoot.yaml'), 'utf8')).toBe('model: openai:scripted\n');
    expect(await run(['init'], { env })).toMatchObject({ code: 0, stdout: expect.stringContaining('Kept') });
    const { stdout } = await run(['doctor', '--json'], { env });
    expect(JSON.parse(stdout).checks).toContainEqual({
      name: 'Model',
      status: 'ok',
      detail: expect.stringContaining('openai:scripted'),
    });
    expect(stdout).not.toContain('sk-secret');
  });

  test('writes nothing when it finds nothing', async () => {
    const { home, run } = await desk();
    expect((await run(['init'])).stdout).toContain('nothing was written');
    expect(existsSync(home)).toBe(false);
  });

  test.each([
    ['# Mine\nmodel: ollama:a\nwindow: 4096\nseed: 3 # lucky\n', '# Mine\nmodel: openai:b\nseed: 3 # lucky\n', 2],
    ['# Mine\n', '# Mine\n\nmodel: openai:b\n', 0],
  ])('replaces a model only with --force, and keeps the rest of %j', async (before, after, code) => {
    const { home, run } = await desk();
    const file = join(home, 'surefoot.yaml');
    mkdirSync(home);
    writeFileSync(file, before);
    expect((await run(['init', '--model', 'openai:b'])).code).toBe(code);
    expect(readFileSync(file, 'utf8')).toBe(code === 0 ? after : before);
    await run(['init', '--model', 'openai:b', '--force']);
    expect(readFileSync(file, 'utf8')).toBe(after);
  });
});

describe('doctor', () => {
  test('gives each problem its cure, and exits with 1', async () => {
    const { cwd, model, run } = await desk(undefined, 'right');
    const { code, stdout } = await run(['doctor', ...model], { env: { PATH: cwd } });
    expect(stdout).toMatch(/! Xvfb +not found.*\n +Install it.*xvfb/);
    expect(stdout).toMatch(/✗ Model .*[\s\S]*OPENAI_API_KEY/);
    expect(code).toBe(1);
  });

  test('goes on past broken settings', async () => {
    const { run } = await desk();
    const { stdout } = await run(['doctor'], { env: { SUREFOOT_SEDE: '1' } });
    expect(stdout).toMatch(/✗ Settings .*\n.*SUREFOOT_SEED[\s\S]*✓ Store/);
  });
});
