import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cases, doubler, doubling } from '../../../test/support/doubler.js';
import { repository } from '../../../test/support/repository.js';
import { file, team } from '../../../test/support/team.js';
import { change } from '../start/change.js';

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

test('edits by hand join a change, without what trying it left behind', async () => {
  const repo = repository({
    '.gitignore': '*.log\n',
    '.idea/style.xml': '<style/>\n',
    'logo.bin': Uint8Array.of(0, 1),
    'notes.txt': 'one\n',
    'old.txt': 'old\n',
    'rates.json': '[1]\n',
  });
  const crew = team({
    explore: 'DONE',
    design: 'I will edit the notes.',
    reproducing: '<INFO> None',
    coding: file('notes.txt', 'one\nSee rates.json.'),
  });
  const options = crew.options({ settings: { interactive: true } });
  const { run } = await change('Point the notes at the rates.', { ...options, repo: repo.dir });
  expect((await crew.events(run, 'consult.asked'))[0]?.question).toContain('I will edit the notes.');
  await crew.resume(run, { feedback: 'Name the file.' });
  await crew.resume(run, { feedback: '' });
  expect(crew.calls.at(-1)?.prompt).toMatch(/(?=.*Name the file\.)(?=.*I will edit the notes\.)/s);
  const dir = (await crew.events(run, 'consult.asked')).at(-1)!.dir!;
  const edits = { '.env': 'KEY=1', 'try.log': 'x', 'logo.bin': '\0\x02', 'rates.json': '[2]\n', 'new.txt': 'new\n' };
  for (const [path, text] of Object.entries(edits)) writeFileSync(join(dir, path), text);
  rmSync(join(dir, 'old.txt'));

  const refused = await crew.resume(run, { feedback: '' });
  expect(refused.stop).toMatchObject({ kind: 'paused', message: expect.stringContaining('logo.bin') });
  rmSync(join(dir, 'logo.bin'));
  const { report } = await crew.resume(run, { feedback: '' });
  expect(repo.git('diff', '--name-status', 'main', report!.change!.branch!.name)).toBe(
    'A\tnew.txt\nM\tnotes.txt\nD\told.txt\nM\trates.json\n',
  );
  expect((await crew.events(run, 'notice')).map(({ message }) => message).join()).toContain('.env');
});
