import { messageOf } from '../../core/error.js';
import type { Model, Reasoning } from '../../core/model.js';
import { makesCalls } from '../written-calls.js';
import type { FetchOptions } from './download.js';
import { loadSequence, profileOf, startEngine } from './engine.js';
import { modelOver } from './model.js';
import { parseName } from './name.js';
import { chooseDefault, fallback, fallbackNotice, findOnDisk, obtain, obtainDefault } from './obtain.js';
import { templateOf } from './prompt.js';

interface LocalOptions extends FetchOptions {
  modelsDir: string;
  /** Capped at what the model was trained for. */
  window?: number;
  reasoning?: Reasoning;
}

interface LocalDescription {
  /** `device` is `cpu`, `cuda`, `metal` or `vulkan`. */
  engine: { installed: true; device: string; threads: number } | { installed: false; problem: string };
  /** The model that would be used. */
  name: string;
  onDisk: boolean;
  path: string | undefined;
  /** Set where the fallback stands in for the default. */
  notice: string | undefined;
}

/** Opens a model on the hub, a .gguf file, or the default. The network is used only if it is not yet on disk. */
export async function openLocalModel(name: string | undefined, options: LocalOptions): Promise<Model> {
  if (name !== undefined) parseName(name);
  // The engine comes first, so that nobody downloads a model that cannot run.
  const engine = await startEngine();
  try {
    const file =
      name === undefined
        ? await obtainDefault(options.modelsDir, options)
        : { name, path: await obtain(name, options.modelsDir, options) };
    const sequence = await loadSequence(engine, file.path, options);
    // The engine rounds a context up.
    const window = Math.min(sequence.contextSize, options.window ?? sequence.contextSize);
    const { model } = sequence;
    const profile = profileOf(file.name, model.fileInsights.totalParameters, window, makesCalls(templateOf(model)));
    return modelOver(engine, sequence, profile, options.reasoning);
  } catch (error) {
    await engine.llama.dispose();
    throw error;
  }
}

/** What `openLocalModel` would find, without using the network or loading a model. */
export async function describeLocalModel(
  name: string | undefined,
  { modelsDir }: { modelsDir: string },
): Promise<LocalDescription> {
  const used = name ?? chooseDefault(modelsDir);
  const path = findOnDisk(used, modelsDir);
  const notice = name === undefined && used === fallback ? fallbackNotice(modelsDir) : undefined;
  return { engine: await describeEngine(), name: used, onDisk: path !== undefined, path, notice };
}

async function describeEngine(): Promise<LocalDescription['engine']> {
  try {
    const { llama } = await startEngine();
    const found = { installed: true, device: llama.gpu || 'cpu', threads: llama.maxThreads } as const;
    await llama.dispose();
    return found;
  } catch (error) {
    return { installed: false, problem: messageOf(error) };
  }
}
