import { isError, SurefootError } from '../../core/error.js';
import type { CallOptions, Model, ModelRequest, Reply } from '../../core/model.js';
import type { Piece } from '../served/collect.js';
import type { ServedOptions } from '../served/endpoint.js';
import { estimatePrompt } from '../served/estimate.js';
import { servedModel } from '../served/model.js';
import { free, unknownPrice } from '../served/prices.js';
import { carefulWindow, profileFrom } from '../served/profile.js';
import type { Entry } from '../served/tokens.js';
import { discover, type OllamaModel } from './discover.js';
import { ollamaEndpoint } from './endpoint.js';

interface Chunk {
  message?: { content?: string; thinking?: string };
  logprobs?: Entry[] | null;
  done?: boolean;
  done_reason?: string;
  prompt_eval_count?: number;
  eval_count?: number;
}

/** A model's full window can take more memory than its weights, so a run stays within this unless told otherwise. */
const usualWindow = 32_768;

export async function openOllama(options: ServedOptions): Promise<Model> {
  const { name, env } = options;
  const endpoint = ollamaEndpoint(env, options.baseUrl);
  const found = await discover(endpoint, options);
  const profile = profileFrom(`ollama:${name}`, { ...found, window: windowFor(found, options) });
  if (!found.logprobs) {
    const message = 'This Ollama gives no token probabilities, so replies are unmeasured. Version 0.12.11 added them.';
    options.onProgress?.({ type: 'notice', message });
  }

  // Each new num_ctx reloads the model, so it starts at what is loaded, only grows, and doubles when it does.
  let numCtx = found.loadedWindow ?? Math.min(carefulWindow, profile.window);
  const growTo = (needed: number): void => {
    while (numCtx < Math.min(needed, profile.window)) numCtx = Math.min(numCtx * 2, profile.window);
  };

  const model = servedModel({
    endpoint,
    profile,
    tariff: found.cloud ? unknownPrice : free,
    optional: { logprobs: /logprobs/i, noThinking: /\bthink/i },
    prepare: ({ messages, temperature, seed, maxTokens }, uses) => ({
      path: '/api/chat',
      framing: 'lines',
      body: {
        model: name,
        messages,
        stream: true,
        truncate: false,
        shift: false,
        options: { temperature, seed, num_predict: maxTokens, num_ctx: numCtx },
        ...(found.thinks && uses('noThinking') && { think: false }),
        ...(profile.logprobs && uses('logprobs') && { logprobs: true, top_logprobs: 5 }),
      },
    }),
    read: readChunk,
  });

  async function complete(request: ModelRequest, callOptions?: CallOptions): Promise<Reply> {
    const { window, outputLimit } = profile;
    const prompt = estimatePrompt(request.messages);
    if (!found.refusesOverflow && prompt > window) {
      throw new SurefootError('overflow', `The prompt is too long for ${endpoint.label}, which would cut it.`, {
        window,
      });
    }
    growTo(prompt + request.maxTokens);
    const sent = numCtx;
    try {
      return await model.complete(request, callOptions);
    } catch (error) {
      if (!isError(error, 'overflow') || sent >= window || (error.window ?? sent) < sent) throw error;
      // The estimate was low. The limit that the server named was only our own num_ctx, and there is room to raise it.
      Object.assign(profile, { window, outputLimit });
      growTo(sent + 1);
      return complete(request, callOptions);
    }
  }

  return { ...model, complete };
}

function windowFor(found: OllamaModel, { name, env, window }: ServedOptions): number {
  const { longestWindow, ownWindow, loadedWindow = 0, cloud } = found;
  if (window !== undefined && longestWindow !== undefined && window > longestWindow) {
    throw new SurefootError(
      'usage',
      `The window is set to ${window}, but ${name} holds ${longestWindow} tokens at most.`,
      {
        hint: 'Lower the setting "window", or leave it out.',
      },
    );
  }
  const longest = longestWindow ?? carefulWindow;
  const wanted = ownWindow ?? (Number(env.OLLAMA_CONTEXT_LENGTH) || Math.max(usualWindow, loadedWindow));
  return window ?? (cloud ? longest : Math.min(wanted, longest));
}

function readChunk(chunk: Chunk): Piece {
  return {
    text: chunk.message?.content ?? '',
    reasoning: chunk.message?.thinking ?? '',
    entries: chunk.logprobs ?? [],
    finish: chunk.done_reason === 'length' ? 'length' : undefined,
    closed: chunk.done,
    counts: { prompt: chunk.prompt_eval_count, completion: chunk.eval_count },
  };
}
