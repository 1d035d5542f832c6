import Anthropic from '@anthropic-ai/sdk';
import type { Model, ModelRequest, Reasoning } from '../../core/model.js';
import type { Endpoint, ServedOptions } from '../served/endpoint.js';
import { anthropicEndpoint, requireListed } from '../served/endpoint.js';
import { contentOf, greet, inquire } from '../served/http.js';
import { servedModel, type Uses } from '../served/model.js';
import { listing, profileFrom } from '../served/profile.js';
import type { Call } from '../served/stream.js';
import { promptOf, readEvent } from './messages.js';

export async function openAnthropic(options: ServedOptions): Promise<Model> {
  const { name } = options;
  const endpoint = anthropicEndpoint(options.env, options.baseUrl);
  const told = await describe(endpoint, options);
  const listed = listing(told?.id ?? name, 'anthropic');
  const profile = profileFrom(`anthropic:${name}`, {
    window: options.window ?? told?.max_input_tokens ?? listed.window,
    outputLimit: told?.max_tokens ?? undefined,
    logprobs: false,
    images: told?.capabilities?.image_input?.supported,
  });
  const message = 'Anthropic gives no token probabilities, so its replies are unmeasured. Every check still runs.';
  options.onProgress?.({ type: 'notice', message });
  const adaptive = told?.capabilities?.thinking?.types?.adaptive?.supported ?? true;

  function prepare(request: ModelRequest, uses: Uses): Call {
    const { reasoning } = options;
    // This version of the API takes no temperature and no seed.
    const body: Anthropic.MessageCreateParamsStreaming = {
      model: name,
      max_tokens: request.maxTokens,
      stream: true,
      ...promptOf(request, uses('caching')),
      ...(reasoning && uses('reasoning') && thinkingFor(reasoning, adaptive && uses('adaptive'), request.maxTokens)),
    };
    return async function* (transport) {
      const client = new Anthropic({ ...transport, streamIdleTimeout: null });
      // Not `messages.create`, which prints a warning over the display at each call to a deprecated model.
      const events = await client.post<AsyncIterable<Anthropic.RawMessageStreamEvent>>('/v1/messages', {
        body,
        stream: true,
      });
      for await (const event of events) yield readEvent(event, profile.spec);
    };
  }

  const optional = { caching: /cache_control/i, adaptive: /adaptive|effort|output_config/i, reasoning: /thinking/i };
  return servedModel({ endpoint, profile, tariff: listed.tariff, optional, prepare }, options);
}

/** Older models take a budget of at least 1,024 tokens, within the output limit. */
function thinkingFor(
  reasoning: Reasoning,
  adaptive: boolean,
  maxTokens: number,
): Partial<Anthropic.MessageCreateParamsStreaming> {
  if (reasoning === 'off') return { thinking: { type: 'disabled' } };
  if (adaptive) return { thinking: { type: 'adaptive' }, output_config: { effort: reasoning } };
  const budget = Math.min({ low: 2048, medium: 8192, high: 16_384 }[reasoning], Math.floor(maxTokens / 2));
  return budget < 1024 ? {} : { thinking: { type: 'enabled', budget_tokens: budget } };
}

async function describe(endpoint: Endpoint, options: ServedOptions): Promise<Anthropic.ModelInfo | undefined> {
  const { name, signal } = options;
  const answer = await greet(endpoint, `/v1/models/${encodeURIComponent(name)}`, options);
  if (answer.status !== 404) return contentOf<Anthropic.ModelInfo>(answer);
  // A gateway may lack these routes altogether, so only a list without the name shows that it is wrong.
  const list = await inquire<{ data?: Anthropic.ModelInfo[] }>(endpoint, '/v1/models?limit=1000', signal);
  requireListed(endpoint, name, list?.data ?? []);
  return list?.data?.find(({ id }) => id === name);
}
