import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { apiFor } from '../languages/api.js';
import { languageFor, type Toolchain } from '../languages/index.js';
import type { Sandbox } from '../sandbox/sandbox.js';
import { libraryPassage } from './library-passage.js';
import type { Source } from './source.js';

/** The libraries that the program will really run with, asked in a box that holds none of the project's code. */
export function librarySource(sandbox: Sandbox, cacheDir: string): Source {
  const toolchains = new Map<string, Promise<Toolchain>>();
  return {
    name: 'the installed libraries',
    async search({ language: name, symbols, text }, { packages, signal }) {
      const api = apiFor(name);
      if (!api || symbols.length === 0) return [];
      const language = languageFor(name);
      const opening = toolchains.get(name) ?? language.toolchain(cacheDir);
      toolchains.set(name, opening);
      const toolchain = await opening;
      const dir = await mkdtemp(join(tmpdir(), 'surefoot-lookup-'));
      try {
        const setup = await toolchain.boxSetup({ dir, files: new Map(), entry: language.entry, packages });
        const box = await sandbox.open({ ...setup, signal });
        const answers = await api.read(box, symbols).finally(() => box.close());
        // That a name does not exist is the surest thing a library can tell.
        return answers
          .toSorted((a, b) => Number(b.missing !== null) - Number(a.missing !== null))
          .flatMap((answer) => libraryPassage(answer, text) ?? []);
      } finally {
        await rm(dir, { recursive: true, force: true });
      }
    },
    async close() {
      await Promise.allSettled([...toolchains.values()].map(async (opening) => (await opening).close()));
    },
  };
}
