import type OpenAI from 'openai';
import { hashValue } from '../../core/hash.js';
import type { Model, ModelRequest } from '../../core/model.js';
import { openAiEndpoint, type ServedOptions } from '../served/endpoint.js';
import { inquire } from '../served/http.js';
import { servedModel, type Uses } from '../served/model.js';
import { positive, profileFrom } from '../served/profile.js';
import type { Call } from '../served/stream.js';
import { withCallsAsText } from '../written-calls.js';
import { chat, chatPrompt } from './chat.js';
import { discover, type Server } from './discover.js';
import { respond, responsesPrompt } from './responses.js';

const optional = {
  chat: /\/responses|responses (api|endpoint)|not a chat model|chatCompletion operation|operation is unsupported/i,
  logprobsWithTools: /logprobs.*\btools|\btools.*logprobs/i,
  logprobs: /logprobs/i,
  temperature: /temperature/i,
  seed: /\bseed\b/i,
  usage: /stream_options|include_usage/i,
  stream: /\bstream(ing)?\b/i,
  limitName: /max_completion_tokens|(unsupported|unknown|unrecognized).{0,40}max_tokens/i,
  encrypted: /encrypted.content/i,
  reasoning: /reasoning|thinking|chat_template_kwargs/i,
  noThinking: /thinking|chat_template_kwargs/i,
  caching: /cache_control|prompt_cache_key/i,
  prefill: /prefill|continue_final_message/i,
  routing: /no endpoints found that can handle/i,
  /** A gateway may just not know a `-pro` or `-codex` model on this route. */
  chatForName: /model/i,
};

const responsesOnly = /^(gpt-[\d.]+|o\d)-(pro|codex)\b|^codex-|deep-research/;
/** These keep their thinking from one call of a tool to the next only in the Responses API. */
const reasons = /^(gpt-([5-9]|\d\d)(?!.*-chat)|o\d)/;
/** Google's guide warns that these loop or reason worse below their default temperature. */
const keepsTemperature = /gemini-(?![12]\.)/i;

export async function openOpenAi(options: ServedOptions): Promise<Model> {
  const { name, reasoning, onProgress } = options;
  const endpoint = openAiEndpoint(options.env, options.baseUrl);
  const server = await discover(endpoint, options);
  const { kind } = server;
  const profile = profileFrom(`openai:${name}`, { ...server, window: options.window ?? server.window });
  for (const message of cautions(server, options, profile.window)) onProgress?.({ type: 'notice', message });
  const effort = reasoning === 'off' ? 'none' : reasoning;
  const responsesFirst = kind === 'openai' && (responsesOnly.test(name) || (reasons.test(name) && reasoning !== 'off'));
  if (responsesFirst) profile.logprobs = false;

  const promptOf: typeof chatPrompt = (prompt) =>
    chatPrompt(server.dropsCalls ? { ...prompt, messages: prompt.messages.map(withCallsAsText) } : prompt);

  /** Calls that begin alike are sent to the same cache. */
  const caching = ({ messages, tools }: ModelRequest, uses: Uses): object | undefined => {
    if (tools && kind === 'openai' && uses('caching')) return { prompt_cache_key: hashValue(messages.slice(0, 2)) };
    const asksForMark = tools && kind === 'openrouter' && name.startsWith('anthropic/');
    return asksForMark && uses('caching') ? { cache_control: { type: 'ephemeral' } } : undefined;
  };

  function reasoningFields(request: ModelRequest, uses: Uses): object | undefined {
    const ownTemplate = kind === 'llama-server' || kind === 'vllm';
    // A begun reply leaves no place for thinking.
    if (request.prefill && ownTemplate && uses('noThinking'))
      return { chat_template_kwargs: { enable_thinking: false } };
    if (!effort || !uses('reasoning')) return undefined;
    if (kind === 'openrouter') return { reasoning: { effort } };
    if (!ownTemplate) return { reasoning_effort: effort };
    return {
      chat_template_kwargs: {
        enable_thinking: reasoning !== 'off',
        ...(reasoning !== 'off' && { reasoning_effort: effort }),
      },
    };
  }

  function chatBody(request: ModelRequest, uses: Uses): OpenAI.ChatCompletionCreateParams {
    const { prefill, temperature, seed, maxTokens, tools } = request;
    const newName = (kind === 'openai') === uses('limitName');
    const stream = uses('stream');
    const measured = profile.logprobs && (!tools || uses('logprobsWithTools')) && uses('logprobs');
    return {
      model: name,
      ...promptOf(request),
      stream,
      [newName ? 'max_completion_tokens' : 'max_tokens']: maxTokens,
      ...(prefill && { continue_final_message: true, add_generation_prompt: false }),
      ...(stream && uses('usage') && { stream_options: { include_usage: true } }),
      ...(!keepsTemperature.test(name) && uses('temperature') && { temperature }),
      ...(uses('seed') && { seed }),
      // Five is the most that some models allow, and none at all would turn llama-server's probabilities off.
      // In a stream with tools, llama-server gives them only under its own name.
      ...(measured && (tools && kind === 'llama-server' ? { n_probs: 5 } : { logprobs: true, top_logprobs: 5 })),
      ...reasoningFields(request, uses),
      ...caching(request, uses),
      ...(kind === 'openrouter' && {
        plugins: [{ id: 'context-compression', enabled: false }],
        ...(profile.logprobs && uses('routing') && { provider: { require_parameters: true } }),
      }),
    } as OpenAI.ChatCompletionCreateParams;
  }

  function prepare(request: ModelRequest, uses: Uses): Call {
    if (!responsesFirst && uses('chat') && (!responsesOnly.test(name) || uses('chatForName'))) {
      const body = chatBody(request, uses);
      return (transport) => chat(transport, body);
    }
    profile.logprobs = false;
    const body = {
      model: name,
      ...responsesPrompt(request),
      stream: uses('stream'),
      max_output_tokens: Math.max(request.maxTokens, 16),
      ...(request.tools && uses('encrypted') && { include: ['reasoning.encrypted_content'] }),
      ...(effort && uses('reasoning') && { reasoning: { effort } }),
      ...caching(request, uses),
    } as OpenAI.Responses.ResponseCreateParams;
    return (transport) => respond(transport, body);
  }

  async function countExactly(
    prompt: Pick<ModelRequest, 'messages' | 'tools'>,
    signal?: AbortSignal,
  ): Promise<number | undefined> {
    const body = { model: name, ...promptOf(prompt) };
    const counted = await inquire<{ input_tokens?: number }>(endpoint, '/chat/completions/input_tokens', signal, body);
    return positive(counted?.input_tokens);
  }

  const backend = { endpoint, profile, tariff: server.tariff, optional, prepare };
  return servedModel(kind === 'llama-server' ? { ...backend, countExactly } : backend, options);
}

function cautions(server: Server, { name, window }: ServedOptions, assumed: number): string[] {
  if (server.kind === 'ollama') {
    return [`This server is Ollama, whose OpenAI route cuts long prompts without a word. Use ollama:${name} instead.`];
  }
  if (window !== undefined || positive(server.window)) return [];
  return [`The window of ${name} is unknown, so ${assumed} tokens are assumed. Set "window" if it differs.`];
}
