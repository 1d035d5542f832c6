import {
  callsOf,
  type Dialect,
  promptSize,
  type Respond,
  type ServerOptions,
  splitTokens,
  startServer,
  type TestServer,
} from './openai-server.js';

interface TextBlock {
  type: 'text';
  text: string;
  cache_control?: { type: 'ephemeral' };
}

export interface AnthropicBody {
  model: string;
  system?: TextBlock[];
  messages: { role: string; content: TextBlock[] }[];
  [field: string]: unknown;
}

/** Anthropic's Messages API on loopback. It lists `scripted` and `claude-sonnet-4-6`, which has a price. */
export function startAnthropicServer(
  respond: Respond<AnthropicBody>,
  options: ServerOptions = {},
): Promise<TestServer<AnthropicBody>> {
  const strictly: Respond<AnthropicBody> = (body) => {
    const problem = problemWith(body);
    return problem === undefined ? respond(body) : { status: 400, body: anthropic.error(400, problem) };
  };
  return startServer(anthropic, strictly, options);
}

function problemWith(body: AnthropicBody): string | undefined {
  const unknown = ['temperature', 'top_p', 'top_k', 'seed', 'logprobs'].find((field) => field in body);
  if (unknown !== undefined) return `${unknown}: Extra inputs are not permitted`;
  if (!body.max_tokens) return 'max_tokens: Field required';
  if (body.messages.some(({ role }) => role === 'system')) return 'messages: Unexpected role "system"';
  if (body.messages.at(-1)?.role !== 'user') return 'The conversation must end with a user message';
  const blocks = body.messages.flatMap(({ content }) => content);
  return blocks.some(({ text }) => text?.trim() === '') ? 'text content blocks must be non-empty' : undefined;
}

const models = ['scripted', 'claude-sonnet-4-6'].map((id) => ({
  type: 'model',
  id,
  lifecycle: 'active',
  max_input_tokens: 200_000,
  max_tokens: 64_000,
}));

const errorTypes: Record<number, string> = { 401: 'authentication_error', 404: 'not_found_error' };

const anthropic: Dialect<AnthropicBody> = {
  basePath: '',
  chatPath: '/v1/messages',
  contentType: 'text/event-stream',
  routes: {
    '/v1/models': { data: models, has_more: false },
    ...Object.fromEntries(models.map((model) => [`/v1/models/${model.id}`, model])),
  },
  error: (status, message) => ({
    type: 'error',
    error: { type: errorTypes[status] ?? 'invalid_request_error', message },
  }),
  frame: (chunk) => `event: ${(chunk as { type: string }).type}\ndata: ${JSON.stringify(chunk)}\n\n`,
  stream(reply, body) {
    const block = (index: number, type: string, text?: string): object[] => [
      { type: 'content_block_start', index, content_block: { type, [type]: '' } },
      ...splitTokens(text).map((token) => ({
        type: 'content_block_delta',
        index,
        delta: { type: `${type}_delta`, [type]: token },
      })),
      ...(type === 'thinking'
        ? [{ type: 'content_block_delta', index, delta: { type: 'signature_delta', signature: 'signed' } }]
        : []),
      { type: 'content_block_stop', index },
    ];
    const counted = { input_tokens: promptSize(body), output_tokens: splitTokens(reply.text).length, ...reply.usage };
    const usage = reply.usage === null ? undefined : counted;
    return {
      content: [
        { type: 'message_start', message: { content: [], usage: usage && { ...usage, output_tokens: 1 } } },
        { type: 'ping' },
        ...(reply.reasoning ? block(0, 'thinking', reply.reasoning) : []),
        ...block(reply.reasoning ? 1 : 0, 'text', reply.text),
        ...callsOf(reply, body.messages).flatMap(({ id, name, json }, place) => [
          { type: 'content_block_start', index: place + 2, content_block: { type: 'tool_use', id, name, input: {} } },
          ...splitTokens(json).map((partial_json) => ({
            type: 'content_block_delta',
            index: place + 2,
            delta: { type: 'input_json_delta', partial_json },
          })),
          { type: 'content_block_stop', index: place + 2 },
        ]),
      ],
      ending: [
        {
          type: 'message_delta',
          delta: { stop_reason: reply.finish ?? (reply.calls ? 'tool_use' : 'end_turn') },
          usage: usage && { output_tokens: usage.output_tokens },
        },
        { type: 'message_stop' },
      ],
    };
  },
};
