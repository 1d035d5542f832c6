import { type ChatResponse, Ollama } from 'ollama/browser';
import { isError, SurefootError } from '../../core/error.js';
import { type CallOptions, type Model, type ModelRequest, type Reply, textOf } from '../../core/model.js';
import { finishFor, type Piece } from '../served/collect.js';
import type { ServedOptions } from '../served/endpoint.js';
import { ollamaEndpoint } from '../served/endpoint.js';
import { estimatePrompt } from '../served/estimate.js';
import { servedModel } from '../served/model.js';
import { carefulWindow, free, profileFrom, unknownPrice } from '../served/profile.js';
import { discover, type OllamaModel } from './discover.js';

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
    prepare: ({ messages, temperature, seed, maxTokens }, uses) =>
      async function* ({ baseURL, fetch }) {
        const body = {
          model: name,
          messages: messages.map((message) => ({ role: message.role, content: textOf(message) })),
          truncate: false,
          shift: false,
          options: { temperature, seed, num_predict: maxTokens, num_ctx: numCtx },
          ...(found.thinks && uses('noThinking') && { think: false }),
          ...(profile.logprobs && uses('logprobs') && { logprobs: true, top_logprobs: 5 }),
        };
        const chunks = await new Ollama({ host: baseURL, fetch }).chat({ ...body, stream: true });
        for await (const chunk of chunks) yield readChunk(chunk);
      },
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
    const message = `The window is set to ${window}, but ${name} holds ${longestWindow} tokens at most.`;
    throw new SurefootError('usage', message, { hint: 'Lower the setting "window", or leave it out.' });
  }
  const longest = longestWindow ?? carefulWindow;
  const wanted = ownWindow ?? (Number(env.OLLAMA_CONTEXT_LENGTH) || Math.max(usualWindow, loadedWindow));
  return window ?? (cloud ? longest : Math.min(wanted, longest));
}

function readChunk(chunk: ChatResponse): Piece {
  return {
    text: chunk.message?.content ?? '',
    reasoning: chunk.message?.thinking ?? '',
    entries: chunk.logprobs ?? [],
    finish: finishFor(chunk.done_reason),
    counts: { prompt: chunk.prompt_eval_count, completion: chunk.eval_count },
  };
}
