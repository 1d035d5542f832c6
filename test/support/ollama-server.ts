import {
  type ChatBody,
  callsOf,
  type Dialect,
  entriesFor,
  promptSize,
  type Respond,
  type ServerOptions,
  splitTokens,
  startServer,
  type TestServer,
} from './openai-server.js';

export interface OllamaBody extends ChatBody {
  options: { num_ctx: number; num_predict: number; temperature: number; seed: number };
}

export interface PulledModel {
  name: string;
  billions?: number;
  window?: number;
  capabilities?: string[];
}

/** Ollama's native API on loopback. Unless `models` says otherwise, it has one: `scripted`, of 7B and 32,768 tokens. */
export function startOllamaServer(
  respond: Respond<OllamaBody>,
  options: ServerOptions & { models?: PulledModel[] } = {},
): Promise<TestServer<OllamaBody>> {
  const { models = [{ name: 'scripted:latest' }] } = options;
  const routes: ServerOptions['routes'] = {
    '/api/version': { version: '0.33.0' },
    '/api/ps': { models: [] },
    '/api/tags': {
      models: models.map(({ name, billions = 7 }) => ({ name, details: { parameter_size: `${billions}B` } })),
    },
    '/api/show': ({ model }) => {
      const pulled = models.find(({ name }) => name === model || name === `${model}:latest`);
      if (pulled === undefined) return { status: 404, body: { error: `model '${model}' not found` } };
      const { billions = 7, window = 32_768, capabilities = ['completion'] } = pulled;
      const model_info = {
        'general.architecture': 'llama',
        'general.parameter_count': billions * 1e9,
        'llama.context_length': window,
      };
      return { body: { capabilities, model_info } };
    },
  };
  return startServer({ ...ollama, routes }, respond, options);
}

const ollama: Omit<Dialect<OllamaBody>, 'routes'> = {
  basePath: '',
  chatPath: '/api/chat',
  contentType: 'application/x-ndjson',
  error: (_status, message) => ({ error: message }),
  frame: (chunk) => `${JSON.stringify(chunk)}\n`,
  stream(reply, body) {
    const line = (message: object, more = {}): object => ({
      model: body.model,
      message: { role: 'assistant', content: '', ...message },
      done: false,
      ...more,
    });
    const lines = (field: string, text?: string): object[] =>
      splitTokens(text).map((token, index) =>
        line({ [field]: token }, body.logprobs ? { logprobs: entriesFor(reply, token, index) } : {}),
      );
    const calls = callsOf(reply, body.messages).map(({ name, json }) =>
      line(
        { tool_calls: [{ function: { name, arguments: JSON.parse(json) } }] },
        { logprobs: splitTokens(json).flatMap((token, index) => entriesFor(reply, token, index) ?? []) },
      ),
    );
    const content = [...lines('thinking', reply.reasoning), ...lines('content', reply.text), ...calls];
    const usage =
      reply.usage === undefined ? { prompt_eval_count: promptSize(body), eval_count: content.length } : reply.usage;
    return { content, ending: [line({}, { done: true, done_reason: reply.finish ?? 'stop', ...usage })] };
  },
};
