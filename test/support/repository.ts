import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { hashBytes } from '../../src/core/hash.js';
import type { Blobs } from '../../src/core/snapshot.js';

type Contents = Record<string, string | Uint8Array>;

/** A real folder with these files, committed unless `inGit` is false. It is removed after the test. */
export function repository(files: Contents, inGit = true) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'surefoot repo-')));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  const identity = ['-c', 'user.name=Ada', '-c', 'user.email=ada@example.com', '-c', 'core.safecrlf=false'];
  const git = (...args: string[]): string =>
    execFileSync('git', [...identity, ...args], { cwd: dir, encoding: 'utf8', stdio: 'pipe' });
  const write = (contents: Contents): void => {
    for (const [path, content] of Object.entries(contents)) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      writeFileSync(join(dir, path), content);
    }
  };
  const commit = (contents: Contents = {}, message = 'Work'): void => {
    write(contents);
    git('add', '-A');
    git('commit', '-qm', message);
  };
  write(files);
  if (inGit) {
    git('init', '-qb', 'main');
    commit();
  }
  return {
    dir,
    git,
    write,
    commit,
    read: (path: string) => readFileSync(join(dir, path), 'utf8'),
    /** Every file's hash, the index and HEAD included, but not the objects and refs that a new branch adds. */
    state: () =>
      readdirSync(dir, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => join(entry.parentPath, entry.name))
        .filter((path) => !/\.git\/(?:objects|(?:logs\/)?refs\/heads\/(?!main))/.test(path))
        .map((path) => `${path} ${hashBytes(readFileSync(path))}`)
        .sort(),
  };
}

export function memoryBlobs(): Blobs & { all: Map<string, Uint8Array> } {
  const all = new Map<string, Uint8Array>();
  return {
    all,
    async put(content) {
      all.set(hashBytes(content), Buffer.from(content));
      return hashBytes(content);
    },
    get: async (hash) => all.get(hash) ?? Promise.reject(new Error(`No blob ${hash}.`)),
  };
}

export const edit = (path: string, search: string, replace: string): string =>
  `${path}\n\`\`\`\n<<<<<<< SEARCH\n${search}\n=======\n${replace}\n>>>>>>> REPLACE\n\`\`\`\n`;
