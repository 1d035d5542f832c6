import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { openForTest, sh } from '../../test/support/boxes.js';

const project = await mkdtemp(join(tmpdir(), 'surefoot-changes-'));
await mkdir(join(project, 'src'));
for (const path of ['a.txt', 'same size.txt', 'run.sh', 'src/é.txt']) await writeFile(join(project, path), 'old');
afterAll(() => rm(project, { recursive: true }));
const file = (path: string, text: string, executable = false) => ({
  path,
  kind: 'file',
  bytes: Buffer.from(text),
  executable,
});

describe.each(['auto', 'none'] as const)("a box's changes (%s)", (mode) => {
  it('are reported once: edits, modes, moves, deletions and links', async () => {
    const box = await openForTest(mode, { project });
    expect(await box.changes()).toEqual([]);
    await box.run(
      sh(`cp -p 'same size.txt' ~/was; printf new > 'same size.txt'; touch -r ~/was 'same size.txt'
          chmod +x run.sh; mv src lib; ln -s /etc src; rm a.txt; mkfifo pipe; mkdir .git; touch .git/HEAD`),
    );
    expect(await box.changes()).toEqual([
      { path: 'a.txt', kind: 'deleted' },
      file('lib/é.txt', 'old'),
      file('run.sh', 'old', true),
      file('same size.txt', 'new'),
      { path: 'src', kind: 'link', target: '/etc' },
      { path: 'src/é.txt', kind: 'deleted' },
    ]);
    expect(await box.changes()).toEqual([]);
  });

  it('leave out what the box was told', async () => {
    const box = await openForTest(mode, { project });
    await box.write('~/new.sh', '#!/bin/sh\necho ran', { executable: true });
    await box.remove('src');
    await box.remove('never/there');
    expect((await box.run(sh("'./~/new.sh'; test ! -e src"))).stdout).toBe('ran\n');
    expect(await box.changes()).toEqual([]);
  });

  it('are read only where wanted, and within bounds', async () => {
    const box = await openForTest(mode, { project });
    await box.run(sh('printf x > out.log; head -c 17000000 /dev/zero > big'));
    const withoutLogs = (paths: string[]) => paths.filter((path) => !path.endsWith('.log'));
    expect(await box.changes(withoutLogs)).toEqual([{ path: 'big', kind: 'too-large' }]);
    expect(await box.changes()).toEqual([file('out.log', 'x')]);
  });

  it('keeps a process in the background, which may go on printing, but not that of a command that timed out', async () => {
    const box = await openForTest(mode, { project });
    const echo = 'while :; do echo tick; test -e ping && mv ping pong; sleep 0.02; done';
    expect(await box.run(sh(`(${echo}) & echo left >&2`))).toMatchObject({ code: 0, stderr: 'left\n', limit: null });
    expect((await box.run({ ...sh('sleep 60 & echo $! > pid; wait'), timeMs: 1500 })).limit).toBe('time');
    expect((await box.run(sh('touch ping; until test -e pong; do sleep 0.02; done'))).code).toBe(0);
    expect((await box.run(sh('ps -o stat= -p "$(cat pid)"'))).stdout).not.toMatch(/^[SR]/);
  });

  it('holds the background to the caps between commands', async () => {
    const box = await openForTest(mode, { limits: { processes: 10 } });
    await box.run(
      sh('(sleep 0.3; for i in $(seq 30); do sleep 60 & done; while date +%N > beat; do sleep 0.02; done) &'),
    );
    const beat = async () => String(await box.read('beat'));
    const stopped = async () => (await beat()) === (await new Promise((done) => setTimeout(done, 1500)).then(beat));
    await expect.poll(stopped, { timeout: 20_000 }).toBe(true);
    expect((await box.run(sh('sleep 0.5'))).limit).toBeNull();
  });
});
