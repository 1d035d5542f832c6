import type { Box, Command } from '../../sandbox/sandbox.js';
import type { Coverage } from '../../toolchains/language.js';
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
}

/** Where programs that differ a little from the candidate are run, until the time is up. */
export interface Stage {
  /** A bench whose boxes hold the edited program. */
  with(staging: Staging): Bench;
  leftMs(): number;
  close(): Promise<void>;
}

export function openStage(
  bench: Bench,
  original: (path: string) => Promise<Uint8Array | null>,
  budgetMs: number,
): Stage {
  const deadline = performance.now() + budgetMs;
  const leftMs = (): number => deadline - performance.now();
  let kept: Promise<Box> | undefined;

  async function lend(
    { edits = new Map(), capMs = budgetMs, shared, coverage }: Staging,
    open: () => Promise<Box>,
  ): Promise<Box> {
    if (shared) kept ??= open();
    const box = await (shared && kept ? kept : open());
    const written = new Set<string>();
    const put = (path: string, content: string | Uint8Array | null): Promise<void> =>
      content === null ? box.remove(path) : box.write(path, content);
    const write = (path: string, content: string | Uint8Array | null): Promise<void> => {
      written.add(path);
      return put(path, content);
    };
    for (const [path, content] of edits) await write(path, content);
    const trace = coverage && (await traceLines({ ...box, write }, bench.project));
    const staged = (command: Command): Command => ({
      ...command,
      env: { ...trace?.env, ...command.env },
      timeMs: Math.ceil(Math.max(1, Math.min(command.timeMs ?? capMs, capMs, leftMs()))),
    });
    return {
      ...box,
      write,
      run: (command) => box.run(staged(command)),
      start: (command) => box.start(staged(command)),
      async close() {
        for (const [path, lines] of (await trace?.read()) ?? []) coverage?.set(path, lines);
        if (!shared) return box.close();
        for (const { path } of await box.changes()) written.add(path);
        for (const path of written) await put(path, await original(path));
      },
    };
  }

  return {
    leftMs,
    with: (staging) => ({
      ...bench,
      tools: { ...bench.tools, openBox: (...given) => lend(staging, () => bench.tools.openBox(...given)) },
    }),
    close: async () => (await kept?.catch(() => undefined))?.close(),
  };
}
