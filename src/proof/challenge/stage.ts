import { hashBytes, hashValue } from '../../core/hash.js';
import type { Box, Command, Exit } from '../../sandbox/sandbox.js';
import type { Coverage, Toolchain } from '../../toolchains/language.js';
import { traceLines } from '../../toolchains/run-command.js';
import type { Bench } from '../bench.js';
import type { Edits } from './mutants.js';

export interface Staging {
  edits?: Edits;
  /** No command may take longer. */
  capMs?: number;
  /** In the one box that is kept open, which is far quicker than a fresh one. */
  shared?: boolean;
  /** Gets the lines that were run. */
  coverage?: Coverage;
  /** Asks the test runners to stop at the first test that fails. */
  untilFailure?: boolean;
}

/** Where programs that differ a little from the candidate are run, until the time is up. */
export interface Stage {
  /** A bench whose boxes hold the edited program. */
  with(staging: Staging): Bench;
  leftMs(): number;
  /** Work that may run over by the grace. What follows it still gets half of the time. */
  unhurried<T>(work: () => Promise<T>): Promise<T>;
  /** Leaves no more time than this. */
  shorten(ms: number): void;
  close(): Promise<void>;
}

/** What the shared box holds. It stays, with what was built from it, until other edits are wanted. */
interface Held {
  key: string;
  paths: Set<string>;
  builds: Map<string, Exit | undefined>;
}

export interface Budget {
  budgetMs: number;
  /** What the first faults may take besides. Without it, an app that is slow to build and test could never pass. */
  graceMs: number;
}

export function openStage(
  bench: Bench,
  original: (path: string) => Promise<Uint8Array | null>,
  { budgetMs, graceMs }: Budget,
): Stage {
  const longestMs = budgetMs + graceMs;
  let deadline = performance.now() + budgetMs;
  const leftMs = (): number => deadline - performance.now();
  let kept: Promise<Box> | undefined;
  let isBuilt = false;
  let held: Held = { key: '', paths: new Set(), builds: new Map() };

  /** The first box and the first build are what any check needs, so the grace pays for them. */
  async function settingUp<T>(work: () => Promise<T>): Promise<T> {
    const began = performance.now();
    const result = await work();
    deadline += Math.min(graceMs, performance.now() - began);
    return result;
  }

  async function apply(box: Box, edits: Edits): Promise<void> {
    for (const [path, content] of edits) await (content === null ? box.remove(path) : box.write(path, content));
  }

  async function restore(box: Box, paths: Iterable<string>): Promise<void> {
    for (const path of paths) await apply(box, new Map([[path, await original(path)]]));
  }

  function capped(box: Box, capMs: number, env?: Record<string, string>): Box {
    const staged = (command: Command): Command => ({
      ...command,
      env: { ...env, ...command.env },
      timeMs: Math.ceil(Math.max(1, Math.min(command.timeMs ?? capMs, capMs, leftMs()))),
    });
    return { ...box, run: (command) => box.run(staged(command)), start: (command) => box.start(staged(command)) };
  }

  async function lend(
    { edits = new Map(), capMs = longestMs, shared, coverage, untilFailure }: Staging,
    open: () => Promise<Box>,
  ): Promise<Box> {
    if (shared) kept ??= settingUp(open);
    const box = await (shared && kept ? kept : open());
    const key = hashValue([...edits].map(([path, content]) => [path, content && hashBytes(content)]));
    if (shared && key !== held.key) {
      await restore(box, held.paths);
      held = { key, paths: new Set(edits.keys()), builds: new Map() };
      await apply(box, edits);
    } else if (!shared) await apply(box, edits);

    const written = new Set<string>();
    const write: Box['write'] = (path, ...rest) => {
      written.add(path);
      return box.write(path, ...rest);
    };
    const trace = coverage && (await traceLines({ ...box, write }, bench.project));
    return {
      ...capped(box, capMs, { ...trace?.env, ...(untilFailure && { SUREFOOT_UNTIL_FAILURE: '1' }) }),
      write,
      async close() {
        for (const [path, lines] of (await trace?.read()) ?? []) coverage?.set(path, lines);
        if (!shared) return box.close();
        for (const { path } of await box.changes()) written.add(path);
        await restore(box, written);
        // A run may have written over the edits, or over what was built.
        if ([...written].some((path) => held.paths.has(path))) held.key = '';
      },
    };
  }

  /** A build is made once for each way of starting the program, and not under the cap of one run. */
  const ready: Toolchain['ready'] = async (_lent, project, lines) => {
    const launchers =
      lines
        .join(' ')
        .match(/\S*\/\S+|\S+\.jar\b|-c(?:p|lasspath) \S+/g)
        ?.join(' ') ?? '';
    const box = await kept;
    if (!box || held.builds.has(launchers)) return held.builds.get(launchers);
    const build = async (): Promise<Exit | undefined> =>
      bench.toolchain.ready?.(capped(box, longestMs), project, lines);
    held.builds.set(launchers, await (isBuilt ? build() : settingUp(build)));
    isBuilt = true;
    for (const { path } of await box.changes()) held.paths.add(path);
    return held.builds.get(launchers);
  };

  return {
    leftMs,
    shorten(ms) {
      deadline = Math.min(deadline, performance.now() + ms);
    },
    async unhurried(work) {
      deadline += graceMs;
      const result = await work();
      deadline = Math.max(deadline - graceMs, Math.min(deadline, performance.now() + budgetMs / 2));
      return result;
    },
    with: (staging) => ({
      ...bench,
      toolchain: staging.shared && bench.toolchain.ready ? { ...bench.toolchain, ready } : bench.toolchain,
      tools: { ...bench.tools, openBox: (...given) => lend(staging, () => bench.tools.openBox(...given)) },
    }),
    close: async () => (await kept?.catch(() => undefined))?.close(),
  };
}
