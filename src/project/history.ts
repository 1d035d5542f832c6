import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { hashValue } from '../core/hash.js';
import type { Revision, Snapshot, Workspace } from '../core/snapshot.js';
import { filesOf } from './workspace.js';

const BRANCH = 'refs/heads/main';
const EMAIL = 'surefoot@localhost';

/**
 * Builds a .git folder under `scratch` and returns its path, or undefined without git. The commits are imported and
 * never added from a work tree, so no ignore rule, filter or hook has a say in them.
 */
export async function buildHistory(
  scratch: string,
  workspace: Workspace,
  revisions: Revision[],
): Promise<string | undefined> {
  const repository = join(scratch, 'repository');
  await mkdir(repository);
  const { PATH, SystemRoot } = process.env;
  const git = execa({
    cwd: repository,
    extendEnv: false,
    env: { PATH, SystemRoot, HOME: repository, GIT_CONFIG_NOSYSTEM: '1', GIT_ATTR_NOSYSTEM: '1' },
  });
  if ((await git('git', ['--version'], { reject: false })).failed) return undefined;

  const commits = changing(revisions);
  const contents = await contentsOf(commits, workspace, join(scratch, 'contents'));
  await git('git', ['init', '--quiet', '--template=']);
  await git('git', ['symbolic-ref', 'HEAD', BRANCH]);
  await git('git', ['fast-import', '--quiet', '--done'], { input: importStream(commits, contents) });
  if (commits.length > 0) await git('git', ['read-tree', 'HEAD']);
  const gitDir = join(repository, '.git');
  await keepLineEndings(gitDir, commits.at(-1)?.snapshot ?? {}, contents);
  return gitDir;
}

function changing(revisions: Revision[]): Revision[] {
  const hashes = [{}, ...revisions.map(({ snapshot }) => snapshot)].map((snapshot) => hashValue(filesOf(snapshot)));
  return revisions.filter((_, index) => hashes[index] !== hashes[index + 1]);
}

/** Each distinct content once, by hash. A checkout is the workspace's way to the bytes of binary files. */
async function contentsOf(commits: Revision[], workspace: Workspace, dir: string): Promise<Map<string, Buffer>> {
  const byHash = Object.fromEntries(
    commits.flatMap(({ snapshot }) => filesOf(snapshot).map(([, file]) => [file.hash, file])),
  );
  await workspace.checkout(byHash, dir);
  const contents = new Map<string, Buffer>();
  for (const hash of Object.keys(byHash)) contents.set(hash, await readFile(join(dir, hash)));
  return contents;
}

/** See git-fast-import(1). */
function importStream(commits: Revision[], contents: Map<string, Buffer>): Buffer {
  const marks = new Map([...contents.keys()].map((hash, index) => [hash, `:${index + 1}`]));
  const when = `${Math.floor(Date.now() / 1000)} +0000`;
  const parts: (string | Buffer)[] = [];
  for (const [hash, bytes] of contents)
    parts.push(`blob\nmark ${marks.get(hash)}\ndata ${bytes.length}\n`, bytes, '\n');
  for (const { snapshot, message, author } of commits) {
    const name = author.replace(/[<>\p{Cc}]/gu, '').trim() || 'Surefoot';
    const text = `${message.replace(/[^\P{Cc}\n\t]/gu, '').trim() || 'Revise the project'}\n`;
    parts.push(`commit ${BRANCH}\nauthor ${name} <${EMAIL}> ${when}\ncommitter Surefoot <${EMAIL}> ${when}\n`);
    parts.push(`data ${Buffer.byteLength(text)}\n${text}\ndeleteall\n`);
    for (const [path, { hash, executable }] of filesOf(snapshot)) {
      parts.push(`M ${executable ? 100755 : 100644} ${marks.get(hash)} ${JSON.stringify(path)}\n`);
    }
  }
  return Buffer.concat([...parts, 'done\n'].map((part) => Buffer.from(part)));
}

/** Under a `text` rule of the project's or the user's, git would show a file with CRLF as modified from the start. */
async function keepLineEndings(gitDir: string, snapshot: Snapshot, contents: Map<string, Buffer>): Promise<void> {
  const rules = filesOf(snapshot)
    .filter(([, { hash }]) => contents.get(hash)?.includes('\r\n'))
    .map(([path]) => `${JSON.stringify(`/${path.replace(/[*?[]/g, '\\$&')}`)} -text\n`);
  await mkdir(join(gitDir, 'info'), { recursive: true });
  if (rules.length > 0) await writeFile(join(gitDir, 'info', 'attributes'), rules.join(''));
}
