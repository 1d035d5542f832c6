import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cases, doubler, doubling } from '../../test/support/doubler.js';
import { file, team } from '../../test/support/team.js';

/** Runs up to the pause at which the program can be tried, and gives its folder. */
async function pausedForTrial(run: ReturnType<typeof team>, requirement: string) {
  const { run: id } = await run.build(requirement, { settings: { interactive: true } });
  await run.resume(id, { feedback: '' });
  return { id, dir: (await run.events(id, 'consult.asked')).at(-1)!.dir };
}

test('data left by trying the program is delivered, and fails no check', async () => {
  const program = 'import os, sys\nprint(int(sys.argv[1]) * 2 + os.path.exists("seen.json"))';
  const run = team({ cases, write: file('main.py', program) });
  const { id, dir } = await pausedForTrial(run, doubling);
  writeFileSync(join(dir, 'seen.json'), '[1]');
  mkdirSync(join(dir, '.pytest_cache'));
  writeFileSync(join(dir, '.pytest_cache/README.md'), 'litter');
  const { verdict, report } = await run.resume(id, { feedback: '' });
  expect([verdict, run.read('seen.json')]).toEqual(['passed', '[1]']);
  expect(Object.keys(report!.snapshot).join()).not.toContain('cache');
});

test('a manual written by hand is not written over', async () => {
  const run = team({
    plan: '<INFO> One file.',
    cases,
    review: '<INFO> Finished',
    manual: file('README.md', '# Theirs'),
    write: doubler,
  });
  const { id, dir } = await pausedForTrial(run, `${doubling}\n${'It is for our accounts team. '.repeat(50)}`);
  writeFileSync(join(dir, 'README.md'), '# Mine\n');
  await run.resume(id, { feedback: '' });
  expect(run.read('README.md')).toBe('# Mine\n');
});
