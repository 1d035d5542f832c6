import { availableParallelism } from 'node:os';
import type { Llama } from 'node-llama-cpp';
import { messageOf, SurefootError } from '../../core/error.js';

export type Library = typeof import('node-llama-cpp');

export interface Engine {
  library: Library;
  llama: Llama;
}

/** Starts llama.cpp from the installed binaries, on a GPU where there is one. It never builds or downloads. */
export async function startEngine(): Promise<Engine> {
  try {
    const library = await import('node-llama-cpp');
    const llama = await library.getLlama({
      gpu: 'auto',
      build: 'never',
      skipDownload: true,
      progressLogs: false,
      logLevel: library.LlamaLogLevel.error,
      logger: (_level, message) => process.stderr.write(`${message.trimEnd()}\n`),
    });
    llama.maxThreads = threadsFor(llama.cpuMathCores, availableParallelism());
    return { library, llama };
  } catch (cause) {
    throw new SurefootError('setup', `The embedded engine, node-llama-cpp, is not usable: ${messageOf(cause)}`, {
      hint: 'Run "npm install --include=optional", or pass --model ollama:<name>, openai:<name> or anthropic:<name>.',
      cause,
    });
  }
}

/** One thread a physical core, though a small machine gains from its hyperthreads. More threads than CPUs is ruinous. */
export function threadsFor(physicalCores: number, usableCpus: number): number {
  return Math.min(Math.max(physicalCores, 4), usableCpus);
}
