import { inScratch } from '../../../project/scratch.js';
import type { Sandbox } from '../../../sandbox/sandbox.js';
import { languageFor } from '../../../toolchains/index.js';
import { toolchainPool } from '../../../toolchains/toolchains.js';
import { libraryPassage } from './library-passage.js';
import type { Source } from './source.js';

/** The libraries that the program will really run with, asked in a box that holds none of the project's code. */
export function librarySource(sandbox: Sandbox, cacheDir: string): Source {
  const { toolchainFor, close } = toolchainPool(cacheDir);
  return {
    name: 'the installed libraries',
    async search({ language: name, symbols, text }, { packages, signal }) {
      const api = languageFor(name).api;
      if (!api || symbols.length === 0) return [];
      const language = languageFor(name);
      const toolchain = await toolchainFor(name);
      return inScratch(async (dir) => {
        const setup = await toolchain.boxSetup(
          { dir, files: new Map(), entry: language.entry, packages },
          { sandbox, signal },
        );
        const box = await sandbox.open({ ...setup, signal });
        const answers = await api.read(box, symbols).finally(() => box.close());
        // That a name does not exist is the surest thing a library can tell.
        return answers
          .toSorted((a, b) => Number(b.missing !== null) - Number(a.missing !== null))
          .flatMap((answer) => libraryPassage(answer, text) ?? []);
      });
    },
    close,
  };
}
