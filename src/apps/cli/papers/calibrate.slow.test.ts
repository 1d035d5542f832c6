import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli } from '../../../../test/support/cli.js';
import { file, type Script, team } from '../../../../test/support/team.js';
import type { Profile } from '../../../papers/gate/calibration/profile.js';
import { thresholdsFor } from '../../../papers/gate/calibration/profiles.js';
import { withStore } from '../../../run/host.js';

const chain = `format: 1
name: reviewed
phases:
  - name: coding
    steps:
      - { kind: discuss, name: plan, solution: reply, assistant: cto, prompt: Plan it. }
      - name: tries
        kind: repeat
        times: TIMES
        steps:
          - { kind: write, assistant: programmer, prompt: Write it. }
          - { kind: review, assistant: reviewer, prompt: Review it. }
`;

const roundOf = (key: string): number => Number(/repeat\.(\d+)/.exec(key)?.[1]);
/** Rounds 0 to 49 are approved, with u from 0.01 to 0.50. Later ones are not, with u of 0.305, 0.605 and so on. */
const script: Script = {
  plan: { text: 'One file.', probability: 0.5 },
  write: ({ key }) => {
    const round = roundOf(key);
    const u = round < 50 ? (round + 1) / 100 : 0.305 + (round - 50) * 0.3;
    return { text: file('main.py', `print(${round})`), probability: Math.exp(-u) };
  },
  review: ({ key }) => (roundOf(key) < 50 ? '<INFO> Finished' : '1. main.py:1 prints the wrong number.'),
};

function setUp() {
  const crew = team(script);
  const env = { SUREFOOT_HOME: crew.home, PATH: process.env.PATH };
  const cli = (...args: string[]) => runCli(['calibrate', ...args], { cwd: crew.cwd, env });
  const threshold = async (model: string, estimator: string, subtask: string, name = 'reviewed', shipped?: string) =>
    withStore(crew, async (store) => (await thresholdsFor(store, { chain: name, shipped }))(model, estimator, subtask));
  const build = (times: number, out: string) => {
    writeFileSync(join(crew.cwd, 'chain.yaml'), chain.replace('TIMES', String(times)));
    return crew.build('Print a number.', { out, settings: { chain: 'chain.yaml', model: 'openai:m' } });
  };
  return { crew, cli, threshold, build };
}

const uncalibrated = { threshold: 0.5, calibrated: false };

test('it sets thresholds by the published rule, counts a repeated reply once, and moves profiles', async () => {
  const { crew, cli, threshold, build } = setUp();
  await build(52, 'a');
  await build(2, 'b');

  const { stdout } = await cli('--dry-run', '--estimator', 'mean-prob');
  expect(stdout).toMatch(/subtask plan, .*\n.*\n {2}mean-prob +1 +0\.500\* +- +- +100%\n {2}\* The default/);
  expect(stdout).toMatch(/subtask write, .*\n.*\n {2}mean-prob +52 +0\.451 +0\.80 +50% +12%\n/);
  expect(stdout).toContain('Read 2 runs. Replies left out: 3 that repeat a reply already counted.\nNothing was kept.');
  expect(await threshold('openai:m', 'mean-prob', 'write')).toEqual(uncalibrated);

  await cli();
  const calibrated = { threshold: expect.closeTo(0.451, 5), calibrated: true };
  expect(await threshold('openai:m', 'mean-prob', 'write')).toEqual(calibrated);
  expect(await threshold('ollama:m', 'mean-prob', 'write')).toEqual(uncalibrated);
  expect(await threshold('openai:m', 'entropy', 'write')).toEqual(uncalibrated);
  expect(await threshold('openai:m', 'mean-prob', 'plan')).toEqual(uncalibrated);
  expect(await threshold('openai:m', 'mean-prob', 'write', 'other')).toEqual(uncalibrated);

  await cli('--export', 'p.json', '--estimator', 'mean-prob');
  await cli('--forget');
  expect(await threshold('openai:m', 'mean-prob', 'write')).toEqual(uncalibrated);
  const exported = readFileSync(join(crew.cwd, 'p.json'), 'utf8');
  mkdirSync(join(crew.cwd, 'shipped'));
  writeFileSync(join(crew.cwd, 'shipped/p.json'), `\uFEFF${exported.replaceAll('\n', '\r\n')}`);
  expect(await threshold('openai:m', 'mean-prob', 'write', 'reviewed', join(crew.cwd, 'shipped'))).toEqual(calibrated);
  expect((await cli('--import', 'shipped/p.json')).stdout).toBe('Imported 2 profiles.\n');

  const weak = (JSON.parse(exported) as Profile[]).map((profile) => ({ ...profile, ...uncalibrated, auroc: 0.5 }));
  writeFileSync(join(crew.cwd, 'weak.json'), JSON.stringify(weak.map((one) => ({ ...one, lengthAuroc: 0.5 }))));
  expect((await cli('--import', 'weak.json')).stdout).toContain('1 with too few replies');
  expect(await threshold('openai:m', 'mean-prob', 'write')).toEqual(calibrated);
  expect((await cli('--list')).stdout).toContain('no better than length');

  expect((await cli('--export', 'chain.yaml')).code).toBe(2);
  expect(readFileSync(join(crew.cwd, 'chain.yaml'), 'utf8')).toContain('phases');
});

test('an empty journal calibrates nothing, and bad input is refused by name', async () => {
  const { crew, cli } = setUp();
  expect(await cli()).toMatchObject({ code: 0, stdout: expect.stringContaining('nothing was calibrated') });
  writeFileSync(join(crew.cwd, 'new.json'), '[{"format": 2}]');
  writeFileSync(join(crew.cwd, 'part.json'), '[{"format": 1}]');
  for (const [args, said] of [
    ['--estimator mean-prop', 'Did you mean "mean-prob"?'],
    ['--alpha 1', 'between 0 and 1'],
    ['--tasks t.jsonl', '--results'],
    ['--results nowhere', 'not a readable results folder'],
    ['--import nothing.json', 'cannot be read'],
    ['--import new.json', 'Upgrade'],
    ['--import part.json', 'at 0.model'],
    ['--export p.json', 'no such profile'],
    ['--forget --dry-run', 'cannot be used with'],
  ] as const) {
    expect(await cli(...args.split(' '))).toMatchObject({ code: 2, stderr: expect.stringContaining(said) });
  }
});
