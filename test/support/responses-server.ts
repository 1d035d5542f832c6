import {
  callsOf,
  type Dialect,
  type Respond,
  type ServerOptions,
  splitTokens,
  startServer,
  type TestServer,
} from './openai-server.js';

export interface ResponsesBody {
  model: string;
  input: Record<string, unknown>[];
  [field: string]: unknown;
}

/** OpenAI's Responses API on loopback, for a model that Chat Completions does not serve. */
export function startResponsesServer(
  respond: Respond<ResponsesBody>,
  options: ServerOptions = {},
): Promise<TestServer<ResponsesBody>> {
  return startServer(responses, respond, options);
}

const error = (_status: number, message: string): object => ({ error: { message, type: 'invalid_request_error' } });

const responses: Dialect<ResponsesBody> = {
  basePath: '/v1',
  chatPath: '/v1/responses',
  contentType: 'text/event-stream',
  routes: {
    '/v1/chat/completions': () => ({ status: 404, body: error(404, 'This model is only supported in v1/responses.') }),
  },
  error,
  frame: (chunk) => `event: ${(chunk as { type: string }).type}\ndata: ${JSON.stringify(chunk)}\n\n`,
  stream(reply, body) {
    const done = (item: object): object => ({ type: 'response.output_item.done', item });
    const status = reply.finish ? 'incomplete' : 'completed';
    const counted = {
      input_tokens: Math.ceil(JSON.stringify(body.input).length / 4),
      output_tokens: splitTokens(reply.text).length + 1,
    };
    const response = {
      status,
      incomplete_details: { reason: reply.finish },
      usage: reply.usage === undefined ? counted : reply.usage,
    };
    return {
      content: [
        { type: 'response.created', response: { status: 'in_progress' } },
        ...(reply.reasoning ? [done({ type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: 'sealed' })] : []),
        ...splitTokens(reply.text).map((delta) => ({ type: 'response.output_text.delta', delta })),
        done({ type: 'message', phase: reply.calls ? 'commentary' : 'final_answer' }),
        ...callsOf(reply, body.input).map(({ id, name, json }) =>
          done({ type: 'function_call', call_id: id, name, arguments: json }),
        ),
      ],
      ending: [{ type: `response.${status}`, response }],
    };
  },
};
