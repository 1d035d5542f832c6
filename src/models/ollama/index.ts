import { type ChatRequest, type ChatResponse, Ollama, type Message as WireMessage } from 'ollama/browser';
import { isError, SurefootError } from '../../core/error.js';
import {
  type CallOptions,
  type Message,
  type Model,
  type ModelRequest,
  type Reasoning,
  type Reply,
  textOf,
} from '../../core/model.js';
import { imagesIn, inputOf, partsIn, wordsIn } from '../parts.js';
import { finishFor, type Piece } from '../served/collect.js';
import type { ServedOptions } from '../served/endpoint.js';
import { ollamaEndpoint } from '../served/endpoint.js';
import { estimatePrompt } from '../served/estimate.js';
import { servedModel, type Uses } from '../served/model.js';
import { carefulWindow, free, profileFrom, unknownPrice } from '../served/profile.js';
import type { Call } from '../served/stream.js';
import { discover, type OllamaModel } from './discover.js';

/** A model's full window can take more memory than its weights, so a run stays within this unless told otherwise. */
const usualWindow = 32_768;

export async function openOllama(options: ServedOptions): Promise<Model> {
  const { name, env, reasoning } = options;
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

  function prepare({ messages, tools, temperature, seed, maxTokens }: ModelRequest, uses: Uses): Call {
    // Few models know levels, and the others refuse one.
    const think = (level: Reasoning): ChatRequest['think'] => level !== 'off' && (uses('level') ? level : true);
    const body = {
      model: name,
      messages: messages.flatMap(toWire),
      tools: tools?.map((tool) => ({ type: 'function', function: tool })),
      truncate: false,
      shift: false,
      options: { temperature, seed, num_predict: maxTokens, num_ctx: numCtx },
      ...(reasoning && found.thinks && uses('reasoning') && { think: think(reasoning) }),
      ...(profile.logprobs && uses('logprobs') && { logprobs: true, top_logprobs: 5 }),
    };
    return async function* ({ baseURL, fetch }) {
      const chunks = await new Ollama({ host: baseURL, fetch }).chat({ ...body, stream: true });
      for await (const chunk of chunks) yield readChunk(chunk);
    };
  }

  const optional = { logprobs: /logprobs/i, level: /\bthink/i, reasoning: /\bthink/i };
  const model = servedModel(
    { endpoint, profile, tariff: found.cloud ? unknownPrice : free, optional, prepare },
    options,
  );

  async function complete(request: ModelRequest, callOptions?: CallOptions): Promise<Reply> {
    const { window, outputLimit } = profile;
    const prompt = estimatePrompt(request.messages, request.tools);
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

function toWire(message: Message): WireMessage[] {
  const results = partsIn(message, 'tool-result').map((result) => ({
    role: 'tool',
    content: textOf(result),
    tool_name: result.name,
    tool_call_id: result.id,
  }));
  const calls = partsIn(message, 'tool-call').map((call) => ({
    id: call.id,
    function: { name: call.name, arguments: inputOf(call) },
  }));
  const images = imagesIn(message).map(({ data }) => data);
  const content = wordsIn(message);
  if (results.length > 0 && content === '' && images.length === 0) return results;
  const thinking = textOf({ content: partsIn(message, 'thinking') });
  const more = {
    ...(thinking && { thinking }),
    ...(images.length > 0 && { images }),
    ...(calls.length > 0 && { tool_calls: calls }),
  };
  return [...results, { role: message.role, content, ...more }];
}

function readChunk(chunk: ChatResponse): Piece {
  return {
    text: chunk.message?.content ?? '',
    reasoning: chunk.message?.thinking ?? '',
    calls: chunk.message?.tool_calls?.map((call) => ({
      name: call.function.name,
      arguments: JSON.stringify(call.function.arguments ?? {}),
    })),
    entries: chunk.logprobs ?? [],
    finish: finishFor(chunk.done_reason),
    counts: { prompt: chunk.prompt_eval_count, completion: chunk.eval_count },
  };
}
