import type { Snapshot } from '../../core/snapshot.js';
import type { Target } from '../../core/task.js';
import { inScratch } from '../../project/scratch.js';
import type { Toolchains } from '../../toolchains/toolchains.js';
import type { Bench } from '../bench.js';
import type { CheckerSetup } from '../checker.js';

type Lend = <T>(
  snapshot: Snapshot,
  target: Target,
  signal: AbortSignal | undefined,
  work: (bench: Bench) => Promise<T>,
) => Promise<T>;

/** Lends copies of the project in which its installed dependencies can be read. */
export function createLender(
  { task, workspace, blobs, sandbox, stepMs = 30_000 }: CheckerSetup,
  live: string,
  toolchains: Toolchains,
): Lend {
  return (snapshot, target, signal, work) =>
    inScratch(async (dir) => {
      await workspace.checkout(snapshot, dir);
      const files = await workspace.files(snapshot);
      const project = { dir, files, entry: target.entry, packages: [], live };
      const toolchain = await toolchains.toolchainFor(target.language);
      return work({
        ...{ requirement: task.requirement, target, project, stepMs, blobs, signal },
        toolchain: { ...toolchain, boxSetup: async () => ({ project: dir }), test: toolchains.test },
        sandbox: { ...sandbox, open: (extra) => toolchains.openBox(sandbox, project, extra.signal, extra) },
      });
    });
}
