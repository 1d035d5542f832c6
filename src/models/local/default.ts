import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { totalmem } from 'node:os';
import { join } from 'node:path';
import type { FetchOptions } from './fetching.js';
import { isRefusal } from './hub.js';
import { findOnDisk, obtain } from './obtain.js';

const small = 'unsloth/Qwen3-4B-Instruct-2507-GGUF:Q4_K_M';
const large = 'unsloth/Qwen3-Coder-30B-A3B-Instruct-GGUF:Q4_K_M';
export const fallback = 'HuggingFaceTB/SmolLM2-1.7B-Instruct';

const markerIn = (modelsDir: string): string => join(modelsDir, 'default-refused');

/** The large model takes 18.6 GB. A 32 GB machine reports a little under 32 GiB. */
export function defaultFor(memoryBytes: number): string {
  return memoryBytes >= 30 * 2 ** 30 ? large : small;
}

/** The model to use when none is named. It needs no network. */
export function chooseDefault(modelsDir: string): string {
  const preferred = defaultFor(Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY));
  return existsSync(markerIn(modelsDir)) && !findOnDisk(preferred, modelsDir) ? fallback : preferred;
}

export function fallbackNotice(modelsDir: string): string {
  return (
    `The model hub refused the default model, so Surefoot uses ${fallback}, which suits only very small programs. ` +
    'For a better one, pass --model local:<hub name or .gguf path>, ollama:<name>, openai:<name> or anthropic:<name>. ' +
    `To try the default again, delete ${markerIn(modelsDir)}.`
  );
}

export async function obtainDefault(modelsDir: string, options: FetchOptions): Promise<{ name: string; path: string }> {
  const name = chooseDefault(modelsDir);
  if (name !== fallback) {
    try {
      return { name, path: await obtain(name, modelsDir, options) };
    } catch (error) {
      if (!isRefusal(error)) throw error;
      await mkdir(modelsDir, { recursive: true });
      await writeFile(markerIn(modelsDir), `${name}\n`);
    }
  }
  options.onProgress?.({ type: 'notice', message: fallbackNotice(modelsDir) });
  return { name: fallback, path: await obtain(fallback, modelsDir, options) };
}
