import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { memoryBlobs, repository } from '../../test/support/repository.js';
import { loadBase, storeBase } from './base.js';
import { checkBranchName, createBranch } from './branch.js';
import { applyEdits, editsOf, patchOf } from './edits.js';
import { readFolder } from './pin.js';
import { readRange, readStaged } from './revisions.js';
import { openWorkspace } from './workspace.js';

async function pinned(dir: string) {
  const blobs = memoryBlobs();
  const { git, files } = await readFolder(dir, { isSource: (path) => !path.endsWith('.csv') });
  const manifest = await storeBase(blobs, git, files);
  const [workspace, base] = [openWorkspace(blobs, manifest), await loadBase(blobs, manifest)];
  const edits = async (changes: Record<string, string | null>) =>
    editsOf(blobs, base, await workspace.write({}, Object.entries(changes)));
  const branch = async (changes: Record<string, string | null>, name = 'fix') =>
    createBranch({ dir, name, base: { ...base, git: base.git! }, edits: await edits(changes), message: 'Fix\n' });
  return { blobs, workspace, base, edits, branch, shown: await workspace.files({}) };
}

const token = `ghp_${'Ab1'.repeat(12)}`;

test.each([true, false])('shows no ignored file, binary, link or secret (in git: %s)', async (inGit) => {
  const repo = repository({ '.gitignore': 'out/\n', 'a.py': `KEY = "${token}"\n`, '.env': 'PASS=hunter2' }, inGit);
  repo.write({
    'out/b.py': 'x',
    'node_modules/c/i.js': 'x',
    'logo.png': Buffer.from([1, 0, 2]),
    '.env.example': 'PASS=',
  });
  symlinkSync('.env', join(repo.dir, 'settings.txt'));
  if (inGit) repo.git('add', '-f', 'out/b.py');
  const { shown, blobs, workspace, edits } = await pinned(repo.dir);

  expect([...shown.keys()]).toEqual(['.env.example', '.gitignore', 'a.py']);
  expect(shown.get('a.py')).toMatch(/^KEY = "<secret-\w+>"\n$/);
  expect([...blobs.all.values()].join()).not.toContain('hunter2');
  expect(String((await edits({ 'a.py': `${shown.get('a.py')}B = 1\n` }))[0]?.after?.bytes)).toBe(
    `KEY = "${token}"\nB = 1\n`,
  );
  for (const path of ['.env', 'logo.png', 'settings.txt', 'settings.txt/x', 'node_modules/c/i.js', '../x', 'A.py'])
    expect(await workspace.refusal(path), path).not.toBeNull();
});

test('the base outlives the folder, and a snapshot holds only what differs', async () => {
  const [repo, copy] = [repository({ a: '1\n', b: '2\n', 'c/d': '3\n' }), repository({}, false)];
  const { workspace } = await pinned(repo.dir);
  rmSync(repo.dir, { recursive: true });
  const snapshot = await workspace.write({}, Object.entries({ a: '1\n', b: null, e: '4\n' }));
  expect(snapshot).toEqual({ b: null, e: expect.anything() });
  await workspace.checkout(snapshot, copy.dir);
  expect(readdirSync(copy.dir)).toEqual(['a', 'c', 'e']);
});

test.each([
  ['\uFEFFa\r\nb\r\n', 'a\nX\n', '\uFEFFa\r\nX\r\n'],
  ['a\r\nb\nc\nd\r\ne\n', 'a\nX\nc\nd\ne\n', 'a\r\nX\nc\nd\r\ne\n'],
  ['a\nb', 'X\nb\n', 'X\nb'],
])('keeps the line ends of %j', async (original, revision, expected) => {
  const { edits, shown } = await pinned(repository({ f: original }, false).dir);
  expect(shown.get('f')).not.toMatch(/[\r\uFEFF]/);
  expect(String((await edits({ f: revision }))[0]?.after?.bytes)).toBe(expected);
});

test('a branch holds uncommitted work apart, keeps modes and secrets, and leaves the rest alone', async () => {
  const repo = repository({ 'run.sh': 'a\n', 'é "q".txt': 'b\n', gone: 'c\n', old: 'd\n', '.env': 'K=1\n' });
  chmodSync(join(repo.dir, 'run.sh'), 0o755);
  repo.commit();
  repo.write({ 'é "q".txt': 'staged\n' });
  repo.git('add', '.');
  repo.write({ 'é "q".txt': 'unstaged\n', fresh: 'e\n', '.env': 'K=2\n', id_rsa: 'key' });
  rmSync(join(repo.dir, 'gone'));
  const before = repo.state();
  const { branch, base } = await pinned(repo.dir);
  const change = { 'run.sh': 'z\n', old: null };
  const tip = await branch(change);

  expect(base.git?.uncommitted).toEqual(['fresh', 'gone', 'é "q".txt']);
  expect(repo.state()).toEqual(before);
  expect(repo.git('diff', '--name-status', 'fix~', 'fix')).toBe('D\told\nM\trun.sh\n');
  expect(repo.git('ls-tree', 'fix', 'run.sh', 'id_rsa', 'gone')).toMatch(/^100755 .*run.sh\n$/);
  expect(repo.git('show', 'fix:.env', 'fix:é "q".txt')).toBe('K=1\nunstaged\n');
  expect(await branch(change)).toBe(tip);
  expect(await branch(change, 'main')).toBeNull();
  for (const name of ['fix', 'fix/more', 'a..b', '-x']) await expect(checkBranchName(repo.dir, name)).rejects.toThrow();
});

test('a checkout with converted line ends is clean, and its branch has a one-line diff', async () => {
  const repo = repository({ '.gitattributes': '* text eol=crlf\n', 'sub/a.txt': '1\r\n2\r\n', other: 'x\r\n' });
  const { base, branch, edits } = await pinned(join(repo.dir, 'sub'));
  expect(base.git?.uncommitted).toEqual([]);
  await branch({ 'a.txt': '1\n3\n' });
  expect(repo.git('diff', '--numstat', 'main', 'fix')).toBe('1\t1\tsub/a.txt\n');
  expect(String(await patchOf(await edits({ 'a.txt': '1\n3\n' }), 'sub/'))).toContain('+++ b/sub/a.txt');
});

test('works before the first commit', async () => {
  const repo = repository({ a: '1\n' }, false);
  repo.git('init', '-qb', 'main');
  await (await pinned(repo.dir)).branch({ a: '2\n' });
  expect(repo.git('show', 'fix~:a', 'fix:a')).toBe('1\n2\n');
});

test('runs nothing that the repository configures', async () => {
  const repo = repository({ '.gitattributes': '*.dat filter=x diff=x\n', 'a.dat': '1\n', 'b.py': '1\n' });
  repo.commit({ 'b.py': '2\n' });
  repo.write({ 'b.py': '3\n' });
  repo.git('add', 'b.py');
  const [marker, script] = [join(repo.dir, '.git/ran'), join(repo.dir, '.git/hooks/reference-transaction')];
  for (const hook of ['reference-transaction', 'post-index-change', 'pre-commit', 'post-commit']) {
    repo.write({ [`.git/hooks/${hook}`]: `#!/bin/sh\ntouch '${marker}'\n` });
    chmodSync(join(repo.dir, '.git/hooks', hook), 0o755);
  }
  for (const key of ['core.fsmonitor', 'filter.x.clean', 'filter.x.smudge', 'diff.x.textconv', 'diff.external'])
    repo.git('config', key, `'${script}'`);
  repo.git('config', 'gpg.program', script);
  repo.git('config', 'commit.gpgSign', 'true');
  repo.write({ 'a.dat': '2\n' });

  const { branch, shown } = await pinned(repo.dir);
  expect(await branch({ 'b.py': '4\n', 'new.dat': '5\n' })).not.toBeNull();
  expect([...(await readStaged(repo.dir)).changed.keys()]).toEqual(['b.py']);
  expect([...(await readRange(repo.dir, 'HEAD')).changed.keys()]).toEqual(['b.py']);
  expect(shown.has('a.dat')).toBe(false);
  expect(existsSync(marker)).toBe(false);
  repo.git('status');
  expect(existsSync(marker)).toBe(true);
});

test('a patch applies outside git', async () => {
  const repo = repository({ 'a b.txt': '1\r\n2\r\n', old: 'x\n' }, false);
  const { edits } = await pinned(repo.dir);
  repo.write({ patch: await patchOf(await edits({ 'a b.txt': '1\n3\n', old: null, 'd/new': 'y\n' }), '') });
  repo.git('apply', 'patch');
  expect([repo.read('a b.txt'), repo.read('d/new'), existsSync(join(repo.dir, 'old'))]).toEqual([
    '1\r\n3\r\n',
    'y\n',
    false,
  ]);
});

test('applying is all or nothing, keeps permissions and can be repeated', async () => {
  const repo = repository({ a: '1\n', b: '1\n' }, false);
  chmodSync(join(repo.dir, 'a'), 0o640);
  const edits = await (await pinned(repo.dir)).edits({ a: '2\n', b: null, 'c/d': '2\n' });
  repo.write({ b: 'mine\n' });
  symlinkSync(repository({}, false).dir, join(repo.dir, 'c'));
  expect(await applyEdits(repo.dir, edits)).toEqual(['b', 'c/d']);
  expect(repo.read('a')).toBe('1\n');

  repo.write({ b: '1\n' });
  rmSync(join(repo.dir, 'c'));
  mkdirSync(join(repo.dir, 'c'));
  expect([await applyEdits(repo.dir, edits), await applyEdits(repo.dir, edits)]).toEqual([[], []]);
  expect([repo.read('a'), repo.read('c/d'), statSync(join(repo.dir, 'a')).mode & 0o777]).toEqual(['2\n', '2\n', 0o640]);
});

test('a range is what its tip adds since the two sides parted', async () => {
  const repo = repository({ a: '1\n', b: '1\n' });
  repo.git('checkout', '-qb', 'topic');
  repo.commit({ a: '2\n' }, 'Raise a');
  repo.git('checkout', '-q', 'main');
  repo.commit({ b: '2\n' });
  const { changed, messages } = await readRange(repo.dir, 'main..topic');
  expect([[...changed.keys()], messages]).toEqual([['a'], 'Raise a']);
  await expect(readRange(repo.dir, '--output=x..main')).rejects.toThrow(/no commit/);
});
