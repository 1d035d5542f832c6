import type { LlamaContextSequence } from 'node-llama-cpp';
import { messageOf, SurefootError } from '../../core/error.js';
import type { ModelProfile } from '../../core/model.js';
import type { Engine } from './engine.js';

/** A longer window costs gigabytes, and minutes to read on a CPU, so it must be asked for. */
const defaultWindow = 32_768;
const weakBelowParameters = 3e9;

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

export function profileOf(name: string, parameters: number, window: number): ModelProfile {
  const weak = parameters < weakBelowParameters;
  return {
    spec: `local:${name}`,
    window,
    // A weak model that writes on and on is looping.
    outputLimit: Math.max(1, Math.min(weak ? 2048 : 8192, Math.floor(window / 2))),
    editFormat: 'whole',
    strength: weak ? 'weak' : 'capable',
    prefill: true,
    logprobs: true,
  };
}
