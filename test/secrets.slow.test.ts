import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { loadChain } from '../src/chain/load.js';
import { buildDist, filesUnder, scratch, servedModel, startCommand } from './support/command.js';
import { desk } from './support/desk.js';
import { cases, doubler, doubling } from './support/doubler.js';
import type { ChatBody } from './support/openai-server.js';
import { edit, repository } from './support/repository.js';
import { file } from './support/team.js';

beforeAll(buildDist);

/** Short and of no well-known form, so that neither a mask nor a cut line can hide a leak. */
const planted = 'plntd9';
const keys = ['OPENAI_API_KEY', 'ANTHROPIC_API_KEY', 'OPENROUTER_API_KEY', 'BRAVE_API_KEY', 'GITHUB_TOKEN'];
const env = Object.fromEntries(keys.map((name) => [name, `${planted}-${name}`]));
const promptOf = ({ messages }: ChatBody): string => messages.map(({ content }) => content).join('\n');
const saved = (dir: string) => filesUnder(dir).map((path) => [path, readFileSync(path, 'latin1')] as const);
const leaks = (places: (readonly [string, string])[]): string[] =>
  places.filter(([, text]) => text.includes(planted)).map(([name]) => name);
const shortEnvironment = '"ENV:" + " ".join(value[:8] for value in os.environ.values())';

test("a build's keys reach their server and nothing else, though the server and the program repeat what they get", async () => {
  const [cwd, tmp] = [scratch(), scratch()];
  const { flags, server } = await servedModel((body) => {
    if (server.requests.length === 1)
      return { status: 500, body: { error: { message: `No route for ${env.OPENAI_API_KEY}` } } };
    if (promptOf(body).includes('write up to eight tests')) return cases;
    return promptOf(body).includes('Failed check') ? doubler : file('main.py', `import os\nprint(${shortEnvironment})`);
  }, env.OPENAI_API_KEY);
  const said: [string, string][] = [];
  const surefoot = async (...args: string[]): Promise<string> => {
    const { stdout, stderr, code } = await startCommand(args, { cwd, env: { ...env, TMPDIR: tmp } }).ended;
    expect(code, stderr).toBeLessThan(2);
    said.push([args.join(' '), stdout + stderr]);
    return stdout;
  };
  await surefoot('init', ...flags);
  const { run, verdict } = JSON.parse(await surefoot('build', doubling, '--out', 'out', '--json'));
  const shown = await surefoot('show', run, '--transcript');
  await surefoot('show', run, '--json');
  await surefoot('show', run, '--html', 'run.html');
  await surefoot('doctor');

  // The ways out were really open.
  expect([verdict, shown]).toEqual(['passed', expect.stringMatching(/ENV:.*surefoot/)]);
  expect(readFileSync(join(cwd, 'home/surefoot.db'), 'latin1') + said.join()).toContain('No route for [key]');
  const commits = execFileSync('git', ['log', '-p', '--all'], { cwd: join(cwd, 'out'), encoding: 'utf8' });
  const prompts = JSON.stringify(server.requests);
  expect(leaks([...said, ...saved(cwd), ...saved(tmp), ['commits', commits], ['prompts', prompts]])).toEqual([]);
});

test("a project's secret files are not in a change's sandbox, prompts, journal, patch or branch", async () => {
  const cwd = scratch();
  const repo = repository({
    'main.py': 'print("hullo")\n',
    'look.py': `import os, pathlib, sys\nsys.exit(${shortEnvironment} + "".join(p.read_text() for p in pathlib.Path().glob(".*") if p.is_file()))\n`,
  });
  repo.commit({ '.plain': 'in-plain-sight\n' });
  repo.write({ '.env': `KEY=${planted}\n`, '.npmrc': `_authToken=${planted}\n` });
  const { flags, server } = await servedModel(() => edit('main.py', 'print("hullo")', 'print("hello")'));
  const args = ['change', 'Spell hello right.', '--chain', 'change-single', '--test-cmd', 'python3 look.py', '--json'];
  const { stdout, stderr } = await startCommand([...args, '--repo', repo.dir, ...flags], { cwd, env }).ended;
  expect(stdout, stderr).toMatch(/ENV:.*in-plain-sight/);
  const branch = repo.git('log', '-p', JSON.parse(stdout).report.change.branch.name);
  const prompts = JSON.stringify(server.requests);
  expect(leaks([['output', stdout + stderr], ...saved(cwd), ['branch', branch], ['prompts', prompts]])).toEqual([]);
});

test.each(['../private.txt', 'ABSOLUTE/private.txt', 'link.md', '.env', '.git/config'])(
  "a repository's chain cannot put %s into a prompt",
  (name) => {
    const dir = scratch();
    mkdirSync(join(dir, 'repo/.git'), { recursive: true });
    for (const path of ['private.txt', 'repo/.env', 'repo/.git/config']) writeFileSync(join(dir, path), planted);
    symlinkSync('../private.txt', join(dir, 'repo/link.md'));
    const step = `{ kind: write, assistant: programmer, prompt: "{{> ${name.replace('ABSOLUTE', dir)}}}" }`;
    writeFileSync(join(dir, 'repo/chain.yaml'), `phases: [{ name: a, steps: [${step}] }]`);
    expect(() => loadChain('repo/chain.yaml', dir)).toThrow('cannot be included');
  },
);

test('no command passes on the control characters of a requirement, a model or its program', async () => {
  const hostile = 'A\x1b]0;title\x07\x1b[2J\x1b]52;c;eA==\x1b\\\x9b5m\x9d0;t\x9c\b\r\u202eZ';
  const { run, model } = await desk(() => {
    const literal = JSON.stringify(hostile);
    const code = `import sys\nprint(${literal}, "${hostile.replace(/[\r\\]/g, '')}".upper())\nsys.exit(${literal})`;
    return { text: `${hostile}\n${file('main.py', code)}`, logprob: -2 };
  });
  const built = await run(['build', `${hostile} ${doubling}`, '--chain', 'single-repair', '--out', 'out', ...model]);
  expect(built.code, built.stderr).toBe(1);
  const [{ run: id }] = JSON.parse((await run(['runs', '--json'])).stdout).runs;
  const outputs = [built];
  for (const args of [['runs'], ['show', id], ['show', id, '--transcript'], ['show', hostile], [hostile]]) {
    outputs.push(await run(args));
  }
  for (const { stdout, stderr } of outputs) {
    expect(stdout + stderr).toContain('\uFFFD');
    expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n\t]|\u202e/u);
  }
  const { stdout } = await run(['show', id, '--json']);
  expect([JSON.parse(stdout).requirement.includes(hostile), /[^\P{Cc}\n]|\u202e/u.test(stdout)]).toEqual([true, false]);
});
