import { availableParallelism } from 'node:os';
import type { Llama, LlamaContextSequence } from 'node-llama-cpp';
import { messageOf, SurefootError } from '../../core/error.js';
import type { ModelProfile } from '../../core/model.js';
import { strengthFor } from '../served/profile.js';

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

/** A longer window costs gigabytes, and minutes to read on a CPU, so it must be asked for. */
const defaultWindow = 32_768;

/** Loads the file with as many layers on the GPU as fit, and opens its one sequence. */
export async function loadSequence(
  { llama }: Engine,
  modelPath: string,
  { window, signal }: { window?: number; signal?: AbortSignal },
): Promise<LlamaContextSequence> {
  try {
    const model = await llama.loadModel({ modelPath, loadSignal: signal });
    const max = Math.min(window ?? defaultWindow, model.trainContextSize);
    const context = await model.createContext({
      contextSize: window ? max : { min: Math.min(max, 2048), max },
      // On a CPU, flash attention is slower, and more so as the prompt grows.
      ...(model.gpuLayers === 0 && { flashAttention: false }),
      createSignal: signal,
    });
    return context.getSequence();
  } catch (cause) {
    signal?.throwIfAborted();
    throw new SurefootError('setup', `Could not load ${modelPath}: ${messageOf(cause)}`, {
      hint: 'If memory is short, choose a smaller model or window. If the file is damaged, delete it and fetch it again.',
      cause,
    });
  }
}

export function profileOf(name: string, parameters: number, window: number, tools = false): ModelProfile {
  const strength = strengthFor(parameters);
  const weak = strength === 'weak';
  return {
    spec: `local:${name}`,
    window,
    // A weak model that writes on and on is looping.
    outputLimit: Math.max(1, Math.min(weak ? 2048 : 8192, Math.floor(window / 2))),
    longestReply: window,
    editFormat: 'whole',
    strength,
    prefill: true,
    logprobs: true,
    tools,
    images: false,
  };
}
