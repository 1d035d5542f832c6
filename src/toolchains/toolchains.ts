import { languageFor } from './index.js';
import type { Toolchain } from './language.js';

/** Opens each language's toolchain once, when it is first asked for. */
export function toolchainPool(cacheDir: string): {
  toolchainFor(name: string): Promise<Toolchain>;
  close(): Promise<void>;
} {
  const opened = new Map<string, Promise<Toolchain>>();
  return {
    toolchainFor(name) {
      const language = languageFor(name);
      const opening = opened.get(language.name) ?? language.toolchain(cacheDir);
      opened.set(language.name, opening);
      return opening;
    },
    async close() {
      const all = [...opened.values()];
      opened.clear();
      await Promise.allSettled(all.map(async (opening) => (await opening).close()));
    },
  };
}
