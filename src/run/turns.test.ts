import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { edit, repository } from '../../test/support/repository.js';
import { file, team } from '../../test/support/team.js';
import { collect } from '../apps/worker/collect.js';
import { execute } from './execute.js';
import { withStore } from './host.js';
import { type ChangeOptions, change } from './start/change.js';
import { applyTurn, conversationOf, undo, wholeProject } from './turns.js';

const list = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\n';

/** A model whose next reply the test sets. */
function conversation() {
  let reply = '';
  const crew = team({ '': () => reply });
  const ask = (next: string, options: ChangeOptions, request = 'Go on.') => {
    reply = next;
    return change(request, { ...crew.options({ settings: { chain: 'change-single' } }), ...options });
  };
  const build = (next: string) => {
    reply = next;
    return crew.build('Write a greeter.', { settings: { chain: 'single' } });
  };
  return { ...crew, ask, build };
}

test("after a build, a change is a commit in its folder that keeps the user's edits, and a failure is not", async () => {
  const { ask, build, out, read, calls, home } = conversation();
  const git = (...args: string[]) => execFileSync('git', args, { cwd: out, encoding: 'utf8' });
  const built = await build(file('main.py', 'print("hello")\nprint(1)\nprint(2)\nprint(3)'));
  writeFileSync(join(out, 'main.py'), `${read('main.py')}print("mine")\n`);
  writeFileSync(join(out, 'README.md'), 'Mine.\n');

  const second = await ask(edit('main.py', 'print("hello")', 'print("hi")'), { after: built.run }, 'Say hi.');
  expect(calls.at(-1)?.prompt).toMatch(/Customer: Write a greeter\..*Say hi\./s);
  expect(second.report?.change).toMatchObject({ applied: true, commit: { id: git('rev-parse', 'HEAD').trim() } });
  expect(git('log', '-2', '--format=%s')).toBe('Say hi\nRecord the work that was not yet committed\n');
  expect(git('status', '--porcelain')).toBe(' M README.md\n');
  const good = read('main.py');
  expect(good).toMatch(/"hi".*"mine"/s);

  const broken = await ask(edit('main.py', 'print(1)', 'print(1'), { after: second.run });
  expect([broken.verdict, read('main.py'), git('log', '-1', '--format=%s')]).toEqual(['failed', good, 'Say hi\n']);

  const third = await ask(edit('main.py', 'print(3)', 'print(4)'), { after: broken.run });
  await undo(second.run, { home });
  expect(read('main.py')).toBe('print("hello")\nprint(1)\nprint(2)\nprint(4)\nprint("mine")\n');
  expect(git('status', '--porcelain')).toBe(' M README.md\n');
  expect(read('SPEC.md').match(/^\d\./gm)).toEqual(['1.', '3.']);
  await expect(undo(second.run, { home })).rejects.toThrow(/undone already/);
  await withStore({ home }, async (store) => {
    expect((await conversationOf(store, built.run)).map(({ run }) => run)).toEqual(
      [built, second, broken, third].map(({ run }) => run),
    );
    expect((await wholeProject(store, third.run)).map(({ path }) => path)).toEqual(
      expect.arrayContaining(['main.py', 'README.md']),
    );
  });
});

test('after a change, the same branch grows, and the folder stays as it is until Apply', async () => {
  const { ask, home } = conversation();
  const repo = repository({ 'list.txt': list });
  const first = await ask(edit('list.txt', 'one', '1'), { repo: repo.dir, branch: 'work' });
  repo.git('checkout', '-q', 'work');
  repo.commit({ 'mine.txt': 'mine\n' });
  repo.git('checkout', '-q', 'main');
  const before = repo.state();
  const second = await ask(edit('list.txt', '1', 'ONE'), { after: first.run });
  expect([repo.git('show', 'work:list.txt', 'work:mine.txt'), repo.state()]).toEqual([
    `${list.replace('one', 'ONE')}mine\n`,
    before,
  ]);
  await expect(ask('', { after: second.run, apply: true })).rejects.toThrow(/goes where the earlier one went/);
  await expect(undo(first.run, { home })).rejects.toThrow(/same lines of list.txt/);

  repo.write({ 'list.txt': list.replace('seven', '7') });
  await withStore({ home }, (store) => applyTurn(store, second.run));
  expect(repo.read('list.txt')).toBe(list.replace('one', 'ONE').replace('seven', '7'));
  await undo(second.run, { home });
  expect([repo.read('list.txt'), repo.git('show', 'work:list.txt')]).toEqual([
    list.replace('one', '1').replace('seven', '7'),
    list.replace('one', '1'),
  ]);
});

test('a change that a worker made is gone on from where its submitter delivered it', async () => {
  const { ask } = conversation();
  const repo = repository({ 'list.txt': list });
  const executor: ChangeOptions['executor'] = async (job, store, host) => {
    await execute(job, store, { ...host, executor: undefined, deliverLater: true });
    return collect(job, store, host);
  };
  const first = await ask(edit('list.txt', 'one', '1'), { repo: repo.dir, branch: 'work', executor });
  await ask(edit('list.txt', 'two', '2'), { after: first.run, executor });
  expect(repo.git('show', 'work:list.txt')).toMatch(/^1\n2\n/);
});

test('patches build on each other, whether or not the user has applied them', async () => {
  const { ask } = conversation();
  const repo = repository({ 'list.txt': list }, false);
  const patchOf = (result: Awaited<ReturnType<typeof ask>>) => result.report?.change?.patch?.path ?? '';
  await expect(ask('', { repo: repo.dir })).rejects.toMatchObject({ hint: expect.stringContaining('Name the file') });
  const first = await ask(edit('list.txt', 'one', '1'), { repo: repo.dir }, 'Use digits in list.txt.');
  const second = await ask(edit('list.txt', '1', 'ONE'), { after: first.run });
  expect(repo.read('list.txt')).toBe(list);
  for (const result of [first, second]) repo.git('apply', patchOf(result));
  const third = await ask(edit('list.txt', 'ONE', 'uno'), { after: second.run });
  expect(readFileSync(patchOf(third), 'utf8')).toContain('-ONE\n+uno');
});
