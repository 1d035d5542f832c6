import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { runCli } from '../../../test/support/cli.js';
import { repository } from '../../../test/support/repository.js';

interface Step {
  name: string;
  run?: string;
  env?: Record<string, string>;
}
const action = parse(readFileSync(new URL('../../../action.yml', import.meta.url), 'utf8'));
const steps: Step[] = action.runs.steps;

/** Runs the script of the step that calls Surefoot as a runner would, with a program that prints its arguments. */
function runStep(inputs: Record<string, string>) {
  const folder = repository(
    { 'bin/surefoot.js': 'console.log(JSON.stringify(process.argv.slice(2)));\nprocess.exitCode = 1;' },
    false,
  );
  const step = steps.find(({ name }) => name === 'Run Surefoot');
  const filled = Object.entries(step?.env ?? {}).map(([name, value]) => {
    const input = /inputs\.([\w-]+)/.exec(value)?.[1];
    return [name, input ? (inputs[input] ?? action.inputs[input].default ?? '') : folder.dir];
  });
  const env = {
    PATH: process.env.PATH,
    GITHUB_ACTION_PATH: folder.dir,
    GITHUB_REPOSITORY: 'acme/shop',
    ...Object.fromEntries(filled),
  };
  const { status } = spawnSync('bash', ['-eo', 'pipefail', '-c', step?.run ?? ''], { env, cwd: folder.dir });
  return { status, dir: folder.dir, args: (): string[] => JSON.parse(folder.read('result.json')) };
}

test('no script of the action holds an expression', () => {
  expect(steps.filter(({ run }) => run?.includes('${{'))).toEqual([]);
});

test.each([
  ['review', '--post'],
  ['issue', '--open-pr'],
])('the action runs %s strictly, with inputs as plain arguments that the command takes', async (command, flag) => {
  const text = 'a "b" $(echo c); `d`\ne';
  const { status, dir, args } = runStep({
    command,
    number: '7',
    model: 'openai:m',
    'test-cmd': text,
    'github-token': 'hush',
  });
  expect([status, args()]).toEqual([1, expect.arrayContaining([command, 'acme/shop#7', flag, '--strict', text])]);
  expect(args().join()).not.toContain('hush');
  expect((await runCli(args(), { cwd: dir, env: {} })).stderr).toContain('is not in a git repository');
  expect(runStep({ command, publish: 'no' }).status).toBe(2);
});

test('the action verifies without a model, and takes a requirement as plain text', async () => {
  const { dir, args } = runStep({ command: 'verify', base: 'abc123', requirement: '--help $(id)' });
  expect(args()).toEqual(expect.arrayContaining(['verify', '--base', 'abc123', '--no-model', '--strict']));
  expect((await runCli(args(), { cwd: dir, env: { SUREFOOT_HOME: `${dir}/home` } })).stderr).toContain(
    'no commit "abc123"',
  );
  expect(runStep({ command: 'review' }).status).toBe(2);
});

test("the job's page and log give the report, as text that nothing obeys", () => {
  const folder = repository(
    { 'bin/surefoot.js': 'console.log("UNPROVEN  Add a test.\\n# ::error::x");', 'result.json': '{"run":"r1"}' },
    false,
  );
  const env = { PATH: process.env.PATH, GITHUB_ACTION_PATH: '.', GITHUB_OUTPUT: 'out', GITHUB_STEP_SUMMARY: 'page' };
  const script = steps.find(({ name }) => name === 'Write the report')?.run ?? '';
  const { stdout } = spawnSync('bash', ['-eo', 'pipefail', '-c', script], { env, cwd: folder.dir, encoding: 'utf8' });
  expect(folder.read('page')).toBe('    UNPROVEN  Add a test.\n    # ::error::x\n');
  expect(stdout).toMatch(/::stop-commands::(\S+)\n {4}UNPROVEN.*\n::\1::\n$/s);
});
