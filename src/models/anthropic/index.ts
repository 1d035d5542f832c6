import { SurefootError } from '../../core/error.js';
import { type Message, type Model, textOf } from '../../core/model.js';
import { didYouMean } from '../../core/nearest.js';
import type { Counts, Piece } from '../served/collect.js';
import type { Endpoint, ServedOptions } from '../served/endpoint.js';
import { contentOf, greet, inquire } from '../served/http.js';
import { servedModel } from '../served/model.js';
import { listing } from '../served/prices.js';
import { profileFrom } from '../served/profile.js';
import { anthropicEndpoint } from './endpoint.js';

export interface AnthropicModel {
  id: string;
  lifecycle?: string;
  max_input_tokens?: number | null;
  max_tokens?: number | null;
}

interface WireUsage {
  input_tokens?: number | null;
  output_tokens?: number;
  cache_creation_input_tokens?: number | null;
  cache_read_input_tokens?: number | null;
}

interface StreamEvent {
  type?: string;
  message?: { usage?: WireUsage };
  delta?: { text?: string; thinking?: string; stop_reason?: string | null };
  usage?: WireUsage;
}

const finishes: Record<string, Piece['finish']> = {
  max_tokens: 'length',
  model_context_window_exceeded: 'length',
  refusal: 'refused',
};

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
    prepare: ({ messages, maxTokens }, uses) => ({
      path: '/v1/messages',
      framing: 'events',
      body: { model: name, max_tokens: maxTokens, stream: true, ...promptOf(messages, uses('caching')) },
    }),
    read: readEvent,
  });
}

async function describe(endpoint: Endpoint, options: ServedOptions): Promise<AnthropicModel | undefined> {
  const { name, signal } = options;
  const answer = await greet(endpoint, `/v1/models/${encodeURIComponent(name)}`, options);
  if (answer.status !== 404) return contentOf<AnthropicModel>(answer);
  // A gateway may lack these routes altogether, so only a list without the name shows that it is wrong.
  const list = await inquire<{ data?: AnthropicModel[] }>(endpoint, '/v1/models?limit=1000', signal);
  const models = list?.data ?? [];
  const model = models.find(({ id }) => id === name);
  if (model !== undefined || models.length === 0) return model;
  const hint = didYouMean(
    name,
    models.map(({ id }) => id),
  );
  throw new SurefootError('usage', `${endpoint.label} has no model "${name}".`, { hint });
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

function readEvent({ type, message, delta, usage }: StreamEvent): Piece {
  return {
    text: delta?.text,
    reasoning: delta?.thinking,
    finish: finishes[delta?.stop_reason ?? ''],
    closed: type === 'message_stop' || Boolean(delta?.stop_reason),
    // The output count at the start of a message is only a placeholder.
    counts: { ...promptCounts(message?.usage ?? usage), completion: usage?.output_tokens },
  };
}

function promptCounts(usage: WireUsage | undefined): Counts {
  if (typeof usage?.input_tokens !== 'number') return {};
  const cacheRead = usage.cache_read_input_tokens ?? 0;
  const cacheWrite = usage.cache_creation_input_tokens ?? 0;
  return { prompt: usage.input_tokens + cacheRead + cacheWrite, cacheRead, cacheWrite };
}
