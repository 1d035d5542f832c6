import type OpenAI from 'openai';
import { type Message, type Model, type ModelRequest, textOf } from '../../core/model.js';
import type { ServedOptions } from '../served/endpoint.js';
import { openAiEndpoint } from '../served/endpoint.js';
import { inquire } from '../served/http.js';
import { servedModel } from '../served/model.js';
import { positive, profileFrom } from '../served/profile.js';
import { chat } from './chat.js';
import { discover, type Server } from './discover.js';

const optional = {
  logprobs: /logprobs/i,
  temperature: /temperature/i,
  seed: /\bseed\b/i,
  usage: /stream_options|include_usage/i,
  limitName: /max_completion_tokens|(unsupported|unknown|unrecognized).{0,40}max_tokens/i,
  noReasoning: /reasoning[_.]effort['"]? (does|is)|^reasoning_effort/i,
  prefill: /prefill|continue_final_message/i,
};

/** These give probabilities only with reasoning off, and most of them let it be turned off. */
const reasonsByChoice = /^gpt-(5\.\d|[6-9])/;

export async function openOpenAi(options: ServedOptions): Promise<Model> {
  const { name, onProgress } = options;
  const endpoint = openAiEndpoint(options.env, options.baseUrl);
  const server = await discover(endpoint, options);
  const profile = profileFrom(`openai:${name}`, { ...server, window: options.window ?? server.window });
  for (const message of cautions(server, options, profile.window)) onProgress?.({ type: 'notice', message });

  function body(request: ModelRequest, uses: (part: string) => boolean): OpenAI.ChatCompletionCreateParams {
    const messages = request.messages.map((message) => ({ role: message.role, content: textOf(message) }));
    const { prefill, temperature, seed, maxTokens } = request;
    const newName = (server.kind === 'openai') === uses('limitName');
    return {
      model: name,
      messages: prefill ? [...messages, { role: 'assistant', content: prefill }] : messages,
      stream: true,
      [newName ? 'max_completion_tokens' : 'max_tokens']: maxTokens,
      ...(prefill && { continue_final_message: true, add_generation_prompt: false }),
      ...(uses('usage') && { stream_options: { include_usage: true } }),
      ...(uses('temperature') && { temperature }),
      ...(uses('seed') && { seed }),
      // Five is the most that some models allow, and none at all would turn llama-server's probabilities off.
      ...(profile.logprobs && uses('logprobs') && { logprobs: true, top_logprobs: 5 }),
      ...(profile.logprobs && reasonsByChoice.test(name) && uses('noReasoning') && { reasoning_effort: 'none' }),
      ...(server.kind === 'openrouter' && {
        plugins: [{ id: 'context-compression', enabled: false }],
        ...(profile.logprobs && uses('routing') && { provider: { require_parameters: true } }),
      }),
    };
  }

  async function countExactly(messages: Message[], signal?: AbortSignal): Promise<number | undefined> {
    const path = '/chat/completions/input_tokens';
    const counted = await inquire<{ input_tokens?: number }>(endpoint, path, signal, { model: name, messages });
    return positive(counted?.input_tokens);
  }

  return servedModel({
    endpoint,
    profile,
    tariff: server.tariff,
    optional: { ...optional, routing: /no endpoints found that can handle/i },
    prepare: (request, uses) => (transport) => chat(transport, body(request, uses)),
    countExactly: server.kind === 'llama-server' ? countExactly : undefined,
  });
}

function cautions(server: Server, { name, window }: ServedOptions, assumed: number): string[] {
  if (server.kind === 'ollama') {
    return [`This server is Ollama, whose OpenAI route cuts long prompts without a word. Use ollama:${name} instead.`];
  }
  if (window !== undefined || positive(server.window)) return [];
  return [`The window of ${name} is unknown, so ${assumed} tokens are assumed. Set "window" if it differs.`];
}
