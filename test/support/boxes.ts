import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { openSandbox } from '../../src/sandbox/open.js';
import type { Box, BoxSetup, Command, Sandbox } from '../../src/sandbox/sandbox.js';

export const sh = (line: string): Command => ({ argv: ['sh', '-c', line] });

/** A box that closes when the test ends. */
export async function openForTest(where: 'auto' | 'none' | Sandbox, setup: Partial<BoxSetup> = {}): Promise<Box> {
  const sandbox = typeof where === 'string' ? await openSandbox(where) : where;
  const box = await sandbox.open({ project: '', ...setup });
  onTestFinished(box.close);
  return box;
}

/** A folder with these files, which is removed when the test ends. */
export async function folderWith(files: Record<string, string> = {}): Promise<string> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'surefoot-test-')));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text);
  }
  return folder;
}
