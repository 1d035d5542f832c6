import type { Files } from '../core/snapshot.js';
import { MiB } from '../sandbox/limits.js';
import type { Box, Tools } from '../sandbox/sandbox.js';
import type { Site } from './language.js';

/** A compiler or a bundler needs more room than the programs that it makes. */
export const compilerLimits = { processes: 512, fileBytes: 2048 * MiB, diskBytes: 4096 * MiB };
export const buildLimits = { ...compilerLimits, memoryBytes: 8192 * MiB, outputBytes: 16 * MiB, timeMs: 1_800_000 };

/** Lends a box for a generator or a package manager. No program under test runs in it. */
export async function inToolBox<T>(
  { sandbox, signal }: Site,
  project: string,
  tools: Tools,
  work: (box: Box) => Promise<T>,
): Promise<T> {
  const box = await sandbox.open({ ...tools, project, limits: buildLimits, signal });
  try {
    return await work(box);
  } finally {
    await box.close();
  }
}

/** Runs a shell line with these arguments, and gives all that it printed. */
export async function shell(
  box: Box,
  line: string,
  args: string[] = [],
  cwd = '.',
): Promise<{ ok: boolean; output: string }> {
  const { code, stdout, limit } = await box.run({ argv: ['bash', '-c', `exec 2>&1\n${line}`, 'bash', ...args], cwd });
  return { ok: code === 0 && !limit, output: stdout };
}

/** Those of the paths whose text in the box is no longer that of `before`. */
export async function changedIn(box: Box, paths: string[], before: Files): Promise<Files> {
  const changed = new Map<string, string>();
  for (const path of paths) {
    const bytes = await box.read(path);
    const text = bytes && Buffer.from(bytes).toString();
    if (text !== null && text !== before.get(path)) changed.set(path, text);
  }
  return changed;
}

/** The text files that a generator has left in a folder of the box. */
export async function generatedIn(box: Box, folder: string): Promise<Map<string, string>> {
  const changes = await box.changes((paths) => paths.filter((path) => path.startsWith(`${folder}/`)));
  return new Map(
    changes.flatMap((change) =>
      change.kind === 'file' && !change.bytes.includes(0)
        ? [[change.path.slice(folder.length + 1), Buffer.from(change.bytes).toString()] as const]
        : [],
    ),
  );
}
