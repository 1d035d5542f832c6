import { join } from 'node:path';
import { SurefootError } from '../core/error.js';
import type { Model, ModelProfile, Price, Progress, Reasoning } from '../core/model.js';
import { didYouMean } from '../core/nearest.js';

export interface ModelChoice {
  /** Such as `ollama:qwen3-coder`. Absent: the default local model. */
  model?: string;
  baseUrl?: string;
  profile?: Partial<Pick<ModelProfile, 'window' | 'outputLimit' | 'editFormat' | 'strength' | 'tools' | 'images'>> & {
    /** Absent: the provider's default. */
    reasoning?: Reasoning;
    price?: Price;
  };
}

interface OpenOptions {
  home: string;
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

export const providers = ['local', 'openai', 'ollama', 'anthropic'] as const;
type Provider = (typeof providers)[number];

/** Opens a model. Whatever a free request can find wrong with a server, a key or a name is a `usage` error here. */
export async function openModel(choice: ModelChoice, options: OpenOptions): Promise<Model> {
  const model = await openProvider(choice, options);
  // Changed in place: the provider reads its profile, and updates it as it learns.
  const { profile } = model;
  const set = choice.profile ?? {};
  profile.window = set.window ?? profile.window;
  profile.editFormat = set.editFormat ?? profile.editFormat;
  profile.strength = set.strength ?? profile.strength;
  profile.outputLimit = Math.min(set.outputLimit ?? profile.outputLimit, profile.window);
  profile.longestReply = set.outputLimit ?? profile.longestReply;
  // A weak model does better with a begun reply than with tools, even where its template has them.
  profile.tools = set.tools ?? (profile.tools && profile.strength === 'capable');
  // A reply that is begun for the model leaves no place for thinking.
  if (set.reasoning && set.reasoning !== 'off') profile.prefill = false;
  profile.images = set.images ?? profile.images;
  return model;
}

async function openProvider(choice: ModelChoice, options: OpenOptions): Promise<Model> {
  const { home, env, signal, onProgress } = options;
  const { baseUrl } = choice;
  const { window, reasoning, price } = choice.profile ?? {};
  const [provider, name] = choice.model === undefined ? (['local', ''] as const) : parseSpec(choice.model);
  const served = { name, baseUrl, window, reasoning, price, env, signal, onProgress };
  switch (provider) {
    case 'openai':
      return (await import('./openai/index.js')).openOpenAi(served);
    case 'ollama':
      return (await import('./ollama/index.js')).openOllama(served);
    case 'anthropic':
      return (await import('./anthropic/index.js')).openAnthropic(served);
    case 'local': {
      if (baseUrl !== undefined && choice.model === undefined) {
        throw new SurefootError('usage', 'A base URL is set, but no model is named.', {
          hint: 'Name the model of that server, as in --model openai:NAME, or leave the base URL out.',
        });
      }
      if (baseUrl !== undefined) onProgress?.({ type: 'notice', message: 'A local model does not use the base URL.' });
      const { openLocalModel } = await import('./local/index.js');
      const modelsDir = join(home, 'models');
      return openLocalModel(name || undefined, { modelsDir, window, reasoning, signal, onProgress });
    }
  }
}

function parseSpec(spec: string): [Provider, string] {
  const [prefix = '', ...rest] = spec.split(':');
  const name = rest.join(':').trim();
  // Exact, because the guard on where a key may go reads the same prefix.
  const provider = providers.find((known) => known === prefix);
  const forms = `A model is written PROVIDER:NAME, and the providers are ${providers.join(', ')}.`;
  if (provider === undefined) {
    const unknown = `Unknown provider "${prefix}" in "${spec}". ${didYouMean(prefix.toLowerCase(), providers)}`;
    const message = rest.length === 0 ? `The model "${spec}" names no provider.` : unknown;
    throw new SurefootError('usage', message, { hint: forms });
  }
  if (name === '' && provider !== 'local') {
    throw new SurefootError('usage', `"${spec}" names no model.`, { hint: `Write it as ${provider}:NAME.` });
  }
  return [provider, name];
}
