import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { desk, withExample } from '../../../test/support/desk.js';

describe('build', () => {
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
