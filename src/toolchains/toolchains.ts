import { posix } from 'node:path';
import { systemPath } from '../sandbox/box.js';
import { MiB } from '../sandbox/limits.js';
import type { Box, BoxSetup, Command, Sandbox } from '../sandbox/sandbox.js';
import { languageFor, languageOfPath } from './index.js';
import type { Environment, Project, TestOutcome, Toolchain } from './language.js';
import { clip } from './printed.js';
import { runCommand } from './run-command.js';
import { commandForFile } from './units.js';

/** The tools of every language, for a project that may hold several. */
export interface Toolchains {
  toolchainFor(name: string): Promise<Toolchain>;
  /** A copy of the project, with the tools and packages of each language in it. `extra` adds to the set-up. */
  openBox(sandbox: Sandbox, project: Project, signal?: AbortSignal, extra?: Partial<BoxSetup>): Promise<Box>;
  /** Runs test files, each with the project's own framework or else with its language's runner. */
  test(box: Box, project: Project, paths: string[]): Promise<TestOutcome[]>;
  close(): Promise<void>;
}

/** A real project's tests and builds need more than a generated program does. */
const projectLimits = { memoryBytes: 4096 * MiB, processes: 512, outputBytes: 16 * MiB, diskBytes: 4096 * MiB };

/** Opens each language's toolchain once, when it is first asked for. */
export function toolchainPool(cacheDir: string): Toolchains {
  const opened = new Map<string, Promise<Toolchain>>();

  function toolchainFor(name: string): Promise<Toolchain> {
    const language = languageFor(name);
    const opening = opened.get(language.name) ?? language.toolchain(cacheDir);
    opened.set(language.name, opening);
    return opening;
  }

  /** The entry's language comes first and must be there. Any other is left out if the machine lacks it. */
  async function environments(project: Project): Promise<Environment[]> {
    const main = languageOfPath(project.entry);
    const others = new Set([...project.files.keys()].flatMap((path) => languageOfPath(path) ?? []));
    const all = main ? [await (await toolchainFor(main.name)).boxSetup(project)] : [];
    for (const { name } of [...others].filter((language) => language !== main)) {
      const toolchain = await toolchainFor(name).catch(() => null);
      if (toolchain) all.push(await toolchain.boxSetup({ ...project, packages: [] }));
    }
    return all;
  }

  return {
    toolchainFor,
    async openBox(sandbox, project, signal, extra = {}) {
      const all: Partial<Environment>[] = [...(await environments(project)), extra];
      const folders = [...new Set(all.flatMap(({ path = [] }) => path))];
      // A system folder may hold every language's programs, and must not hide a project's own.
      const path = folders.sort((a, b) => Number(systemPath.includes(a)) - Number(systemPath.includes(b)));
      const env: Record<string, string> = Object.assign({}, ...all.toReversed().map((each) => each.env));
      const readable = all.flatMap((each) => each.readable ?? []);
      const limits = { ...extra.limits, ...(project.live && projectLimits) };
      const box = await sandbox.open({ project: project.dir, readable, path, env, limits, signal });
      return searchingCopy(box, all, { ...env, PATH: [...path, ...systemPath].join(':') });
    },
    async test(box, project, paths) {
      const outcomes: TestOutcome[] = [];
      for (const path of paths) {
        const command = commandForFile(project.files, path);
        if (command) {
          const { passed, output, obstacle, failures } = await runCommand(box, project, command);
          const named = failures.slice(0, 8).map(({ lines }) => clip(lines.join('\n'), 10));
          const detail = passed ? '' : (obstacle ?? (named.join('\n\n') || clip(output, 20)));
          outcomes.push({
            id: path,
            file: path,
            name: '',
            status: passed ? 'pass' : obstacle ? 'not-run' : 'fail',
            detail,
          });
        } else {
          const toolchain = await toolchainFor(languageOfPath(path)?.name ?? 'text');
          outcomes.push(...(await toolchain.test(box, project, [path])));
        }
      }
      return outcomes;
    },
    async close() {
      const all = [...opened.values()];
      opened.clear();
      await Promise.allSettled(all.map(async (opening) => (await opening).close()));
    },
  };
}

/** Where a box keeps its copy is known only once it is open, so search paths into it are given to each command. */
function searchingCopy(box: Box, environments: Partial<Environment>[], usual: Record<string, string>): Box {
  const searching = (command: Command): Command => {
    const lists = environments.flatMap((each) => Object.entries(each.searched?.(command.cwd ?? '.') ?? {}));
    const variables = lists.map(([name, folders]) => {
      const own = folders.map((folder) => posix.join(box.workDir, folder));
      return [name, [...own, usual[name]].filter(Boolean).join(':')];
    });
    return { ...command, env: { ...Object.fromEntries(variables), ...command.env } };
  };
  return { ...box, run: (command) => box.run(searching(command)), start: (command) => box.start(searching(command)) };
}
