import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { listRuns } from '../src/index.js';
import {
  buildDist,
  descendantsOf,
  expectGone,
  outcomeOf,
  scratch,
  servedModel,
  startCommand,
} from './support/command.js';
import { doubler, doubling } from './support/doubler.js';

beforeAll(buildDist);

const diskBytes = 8 * 2 ** 20;
const build = ['build', doubling, '--chain', 'single', '--json'];
let undisturbed: Promise<ReturnType<typeof outcomeOf>> | undefined;

function calmOutcome(): Promise<ReturnType<typeof outcomeOf>> {
  undisturbed ??= servedModel(() => doubler)
    .then(({ flags }) => startCommand([...build, ...flags], { cwd: scratch() }).ended)
    .then(({ stdout }) => outcomeOf(stdout));
  return undisturbed;
}

function smallDisk() {
  const dir = scratch();
  execFileSync('mount', ['-t', 'tmpfs', '-o', `size=${diskBytes}`, 'tmpfs', dir]);
  onTestFinished(() => void execFileSync('umount', ['--lazy', dir]));
  const ballast = join(dir, 'ballast');
  return {
    dir,
    fill: () => expect(() => writeFileSync(ballast, Buffer.alloc(diskBytes + 1))).toThrow('ENOSPC'),
    free: () => rmSync(ballast),
    remount: (mode: 'ro' | 'rw') => execFileSync('mount', ['-o', `remount,${mode}`, dir]),
  };
}

// Only root may mount.
describe.runIf(process.platform === 'linux' && process.getuid?.() === 0)('on a small disk', () => {
  const places = ['home', 'output', 'temporary'] as const;
  test.each(places)('when the %s folder fills up, the run stops, says why and resumes', async (place) => {
    const [disk, cwd] = [smallDisk(), scratch()];
    const env = { home: { SUREFOOT_HOME: disk.dir }, output: {}, temporary: { TMPDIR: disk.dir } }[place];
    let children: { pid: number }[] = [];
    const { flags, server } = await servedModel(() => {
      if (server.requests.length === 1) {
        disk.fill();
        children = descendantsOf(first.child.pid);
      }
      return doubler;
    });
    const out = join(place === 'output' ? disk.dir : cwd, 'out');
    const first = startCommand([...build, ...flags, '--out', out], { cwd, env });
    const { code, stdout, stderr } = await first.ended;
    const { run, stop } = JSON.parse(stdout);
    expect([code, stop?.kind], stderr).toEqual([3, 'setup']);
    expect(stderr).toMatch(/free (some )?space/i);
    await expectGone(children);

    disk.free();
    const resumed = await startCommand(['resume', run, '--json'], { cwd, env }).ended;
    expect(outcomeOf(resumed.stdout)).toEqual(await calmOutcome());
    // A reply that the journal had no room for is the one thing that is paid for again.
    expect(server.requests).toHaveLength(place === 'home' ? 2 : 1);
  });

  test('a full disk does not cost the settings that init was to change', async () => {
    const disk = smallDisk();
    const file = join(disk.dir, 'surefoot.yaml');
    // Whole pages, so that one more line needs another.
    const mine = `${'seed: 7 #'.padEnd(4095, '-')}\n`;
    writeFileSync(file, mine);
    disk.fill();
    const { flags } = await servedModel(() => doubler);
    const { code, stderr } = await startCommand(['init', ...flags], {
      cwd: scratch(),
      env: { SUREFOOT_HOME: disk.dir },
    }).ended;
    expect([code, stderr]).toEqual([3, expect.stringContaining('Free some space')]);
    expect(readFileSync(file, 'utf8')).toBe(mine);
  });

  test('a read-only home is named before any call, and its runs are still there afterwards', async () => {
    const disk = smallDisk();
    const { flags, server } = await servedModel(() => doubler);
    const setup = { cwd: scratch(), env: { SUREFOOT_HOME: disk.dir } };
    const { run } = JSON.parse((await startCommand([...build, ...flags, '--max-tokens', '1'], setup).ended).stdout);
    disk.remount('ro');
    for (const args of [
      [...build, ...flags],
      ['resume', run],
    ]) {
      const { code, stderr } = await startCommand(args, setup).ended;
      expect([code, stderr]).toEqual([3, expect.stringMatching(/cannot be written.*\nSet SUREFOOT_HOME/)]);
    }
    expect(server.requests).toEqual([]);
    disk.remount('rw');
    const resumed = await startCommand(['resume', run, '--max-tokens', '99999', '--json'], setup).ended;
    expect(outcomeOf(resumed.stdout)).toEqual(await calmOutcome());
  });
});

test('two commands share a new store, and a third cannot take a run from one of them', async () => {
  const cwd = scratch();
  mkdirSync(join(cwd, 'apps'));
  let release = (): void => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  const { flags, server } = await servedModel(() => held.then(() => doubler));
  const builds = ['apps/a', 'apps/b'].map((out) => startCommand([...build, ...flags, '--out', out], { cwd }).ended);
  await expect.poll(() => server.requests.length, { timeout: 120_000 }).toBe(2);

  const home = join(cwd, 'home');
  const [{ run } = { run: '' }] = await listRuns({ home });
  const intruder = await startCommand(['resume', run], { cwd }).ended;
  expect([intruder.code, intruder.stderr]).toEqual([3, expect.stringContaining('is in use by process')]);
  release();
  for (const { stdout } of await Promise.all(builds)) expect(outcomeOf(stdout)).toEqual(await calmOutcome());
  expect(await listRuns({ home })).toMatchObject([{ verdict: 'passed' }, { verdict: 'passed' }]);
  expect(server.requests).toHaveLength(2);
});
