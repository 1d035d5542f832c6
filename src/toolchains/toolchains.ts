import { posix } from 'node:path';
import { systemPath } from '../sandbox/box.js';
import { MiB } from '../sandbox/limits.js';
import { type Box, type BoxSetup, type Command, combined, type Sandbox } from '../sandbox/sandbox.js';
import { languageFor, languageOfPath } from './index.js';
import type { Environment, Language, Project, Site, TestOutcome, Toolchain } from './language.js';
import { holdsNoTests } from './outcomes.js';
import { hookTools } from './pre-commit.js';
import { clip, trimTraceback } from './printed.js';
import { type Ran, runCommand } from './run-command.js';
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
  async function environments(project: Project, site: Site): Promise<Environment[]> {
    const main = languageOfPath(project.entry);
    const others = new Set([...project.files.keys()].flatMap((path) => languageOfPath(path) ?? []));
    // A page is run by Node's tools.
    const toolsOf = (language: Language | null): unknown => language?.units ?? languageFor('javascript').units;
    const seenBy = (language: Language): Project => ({
      ...project,
      packages: project.packages.filter(
        (each) => toolsOf(each.language ? languageFor(each.language) : main) === toolsOf(language),
      ),
    });
    const all = main ? [await (await toolchainFor(main.name)).boxSetup(seenBy(main), site)] : [];
    const served = new Set(main?.checked ? [toolsOf(main)] : []);
    for (const language of [...others].filter(({ checked }) => checked)) {
      const toolchain = served.has(toolsOf(language)) ? null : await toolchainFor(language.name).catch(() => null);
      served.add(toolsOf(language));
      if (toolchain) all.push(await toolchain.boxSetup(seenBy(language), site));
    }
    return project.live ? [{ ...(await hookTools(project.files, cacheDir)), project: project.dir }, ...all] : all;
  }

  return {
    toolchainFor,
    async openBox(sandbox, project, signal, extra = {}) {
      const all = await environments(project, { sandbox, signal });
      const tools = combined([...all.toReversed(), extra]);
      const folders = [...new Set([...all, extra].flatMap(({ path = [] }) => path))];
      // A system folder may hold every language's programs, and must not hide a project's own.
      const path = folders.sort((a, b) => Number(systemPath.includes(a)) - Number(systemPath.includes(b)));
      const limits = { ...tools.limits, ...(project.live && projectLimits) };
      const box = await sandbox.open({ ...tools, project: project.dir, path, limits, signal });
      const searching = searchingCopy(box, all, { ...tools.env, PATH: [...path, ...systemPath].join(':') });
      return all.reduce((inner, { around }) => around?.(inner) ?? inner, searching);
    },
    async test(box, project, paths) {
      const outcomes: TestOutcome[] = [];
      for (const path of paths) {
        const command = commandForFile(project.files, path);
        if (command) {
          outcomes.push(...outcomesIn(path, await runCommand(box, project, command)));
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

/** Test by test where the runner reported them, and otherwise one outcome for the file. */
function outcomesIn(
  file: string,
  { passed, output, obstacle, failures, tests = [], cutShort, idle }: Ran,
): TestOutcome[] {
  const counts = new Map<string, number>();
  const own = tests.map((test) => {
    counts.set(test.id, (counts.get(test.id) ?? 0) + 1);
    const id = `${file}${test.name && `::${test.name}`}${counts.get(test.id) === 1 ? '' : ` (${counts.get(test.id)})`}`;
    return { ...test, id, file, detail: trimTraceback(test.detail) };
  });
  const isExplained = !cutShort && (passed || own.some(({ status }) => status === 'fail'));
  if (own.length > 0 && isExplained) return own;
  const named = failures.slice(0, 8).map(({ lines }) => clip(lines.join('\n'), 10));
  const excuse = idle ? holdsNoTests : obstacle;
  const detail = excuse ?? (passed ? '' : named.join('\n\n') || clip(output, 20));
  return [...own, { id: file, file, name: '', status: excuse ? 'not-run' : passed ? 'pass' : 'fail', detail }];
}

/** Where a box keeps its copy is known only once it is open, so search paths into it are given to each command. */
function searchingCopy(box: Box, environments: Environment[], usual: Record<string, string>): Box {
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
