import Anthropic from '@anthropic-ai/sdk';
import { type Message, type Model, textOf } from '../../core/model.js';
import { type Counts, finishFor, type Piece } from '../served/collect.js';
import type { Endpoint, ServedOptions } from '../served/endpoint.js';
import { anthropicEndpoint, requireListed } from '../served/endpoint.js';
import { contentOf, greet, inquire } from '../served/http.js';
import { servedModel } from '../served/model.js';
import { listing, profileFrom } from '../served/profile.js';

export async function openAnthropic(options: ServedOptions): Promise<Model> {
  const { name } = options;
  const endpoint = anthropicEndpoint(options.env, options.baseUrl);
  const told = await describe(endpoint, options);
  const listed = listing(told?.id ?? name, 'anthropic');
  const profile = profileFrom(`anthropic:${name}`, {
    window: options.window ?? told?.max_input_tokens ?? listed.window,
    outputLimit: told?.max_tokens ?? undefined,
    logprobs: false,
  });
  const message = 'Anthropic gives no token probabilities, so its replies are unmeasured. Every check still runs.';
  options.onProgress?.({ type: 'notice', message });
  return servedModel({
    endpoint,
    profile,
    tariff: listed.tariff,
    optional: { caching: /cache_control/i },
    // This version of the API takes no temperature and no seed.
    prepare: ({ messages, maxTokens }, uses) =>
      async function* (transport) {
        const body = { model: name, max_tokens: maxTokens, stream: true, ...promptOf(messages, uses('caching')) };
        const client = new Anthropic({ ...transport, streamIdleTimeout: null });
        // Not `messages.create`, which prints a warning over the display at each call to a deprecated model.
        const events = await client.post<AsyncIterable<Anthropic.RawMessageStreamEvent>>('/v1/messages', {
          body,
          stream: true,
        });
        for await (const event of events) yield readEvent(event);
      },
  });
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

/** Two cache marks: after the system prompt, which calls share, and at the end, where the next turn takes up. */
function promptOf(messages: Message[], caching: boolean): object {
  const block = (message: Message, index: number, all: Message[]): object => ({
    type: 'text',
    text: textOf(message).trim() === '' ? '(empty)' : textOf(message),
    ...(caching && index === all.length - 1 && { cache_control: { type: 'ephemeral' } }),
  });
  const system = messages.filter((message) => message.role === 'system' && textOf(message).trim() !== '');
  const turns = messages.filter(({ role }) => role !== 'system');
  return {
    ...(system.length > 0 && { system: system.map(block) }),
    messages: turns.map((turn, index) => ({ role: turn.role, content: [block(turn, index, turns)] })),
  };
}

function readEvent(event: Anthropic.RawMessageStreamEvent): Piece {
  // The output count at the start of a message is only a placeholder.
  if (event.type === 'message_start') return { counts: promptCounts(event.message.usage) };
  if (event.type === 'message_delta') {
    const counts = { ...promptCounts(event.usage), completion: event.usage?.output_tokens };
    return { finish: finishFor(event.delta.stop_reason), counts };
  }
  if (event.type !== 'content_block_delta') return {};
  if (event.delta.type === 'thinking_delta') return { reasoning: event.delta.thinking };
  return event.delta.type === 'text_delta' ? { text: event.delta.text } : {};
}

function promptCounts(usage: Anthropic.Usage | Anthropic.MessageDeltaUsage | undefined): Counts {
  if (typeof usage?.input_tokens !== 'number') return {};
  const cacheRead = usage.cache_read_input_tokens ?? 0;
  const cacheWrite = usage.cache_creation_input_tokens ?? 0;
  return { prompt: usage.input_tokens + cacheRead + cacheWrite, cacheRead, cacheWrite };
}
