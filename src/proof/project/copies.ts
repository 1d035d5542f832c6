import type { Files, Snapshot } from '../../core/snapshot.js';
import type { Target } from '../../core/task.js';
import { inScratch } from '../../project/scratch.js';
import type { Sandbox } from '../../sandbox/sandbox.js';
import type { Toolchain } from '../../toolchains/language.js';
import type { Bench } from '../bench.js';
import type { CheckerSetup } from '../checker.js';
import {
  combined,
  compilerTools,
  copyVariables,
  nodeTools,
  projectLimits,
  pythonTools,
  type Tools,
} from './environment.js';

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
  toolchainFor: (name: string) => Promise<Toolchain>,
): Lend {
  let installed: Promise<Tools> | undefined;
  async function findTools(files: Files): Promise<Tools> {
    const hasPython = [...files.keys()].some((path) => path.endsWith('.py'));
    const python = hasPython ? await pythonTools(live, files).catch(() => ({})) : {};
    return combined([python, await compilerTools(files)]);
  }

  return (snapshot, target, signal, work) =>
    inScratch(async (dir) => {
      await workspace.checkout(snapshot, dir);
      const files = await workspace.files(snapshot);
      const project = { dir, files, entry: target.entry, packages: [] };
      const toolchain = await toolchainFor(target.language);
      installed ??= findTools(files);
      // The language's own set-up would add to the project, so it is given an empty one of the same language.
      const usual = await inScratch((empty) =>
        toolchain.boxSetup({ ...project, dir: empty, files: new Map([[target.entry, '']]) }),
      );
      const node = nodeTools(live, dir, files);
      const ordered = target.language === 'python' ? [await installed, usual, node] : [usual, node, await installed];
      const setup = { ...combined(ordered), project: dir, limits: projectLimits };
      return work({
        ...{ requirement: task.requirement, target, project, stepMs, blobs, signal },
        toolchain: { ...toolchain, boxSetup: async () => setup },
        sandbox: importingFromCopy(sandbox, files),
      });
    });
}

/** An editable install points at the live folder, which a box cannot see. */
function importingFromCopy(sandbox: Sandbox, files: Files): Sandbox {
  return {
    name: sandbox.name,
    async open(setup) {
      const box = await sandbox.open(setup);
      const { PYTHONPATH } = copyVariables(files, box.workDir, '.');
      return {
        ...box,
        run: (command) => box.run({ ...command, env: { PYTHONPATH, ...command.env } }),
        start: (command) => box.start({ ...command, env: { PYTHONPATH, ...command.env } }),
      };
    },
  };
}
