import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import type { Message } from '../../src/core/model.js';

export interface ChatBody {
  model: string;
  messages: Message[];
  [field: string]: unknown;
}

/** What to answer one chat request with. A string stands for `{text}`. */
export interface Scripted {
  text?: string;
  reasoning?: string;
  /** Native calls, after the text. Arguments that are a string are sent as they are. */
  calls?: { name: string; arguments: object | string }[];
  /** Of every token, or by token. Null: none are sent. The default is -0.05. */
  logprob?: number | null | ((token: string, index: number) => number);
  /** In the provider's own words, such as `length`. */
  finish?: string;
  /** In the provider's own shape. Null: none is sent. */
  usage?: object | null;
  /** A plain answer in place of the stream, such as an error. */
  status?: number;
  headers?: Record<string, string>;
  body?: unknown;
  /** Exactly these chunks, in place of those made from `text`. */
  chunks?: unknown[];
  /** After the text, in place of a proper ending: cut the connection, go silent, or close as if all were well. */
  fault?: 'drop' | 'stall' | 'close';
  /** After the text, in place of a proper ending: this error, inside the stream. */
  error?: unknown;
}

export type Respond<Body = ChatBody> = (body: Body) => string | Scripted | Promise<string | Scripted>;

export interface ServerOptions {
  /** Any other key gets a 401. */
  key?: string;
  /** Answers to requests other than chat, by path: JSON, or a function that scripts the answer. */
  routes?: Record<string, object | ((body: ChatBody) => Scripted)>;
}

export interface TestServer<Body = ChatBody> {
  /** The base URL. */
  url: string;
  /** The bodies of the chat requests, in order. */
  requests: Body[];
  /** The headers of the same requests. */
  headers: IncomingHttpHeaders[];
  close(): Promise<void>;
}

/** How one provider speaks. */
export interface Dialect<Body> {
  basePath: string;
  chatPath: string;
  contentType: string;
  routes: NonNullable<ServerOptions['routes']>;
  error(status: number, message: string): object;
  frame(chunk: unknown): string;
  stream(reply: Scripted, body: Body): { content: unknown[]; ending: unknown[] };
}

/** An OpenAI-compatible server on loopback. It takes any model name; `scripted` is listed with a 32,768-token window. */
export function startOpenAiServer(respond: Respond, options: ServerOptions = {}): Promise<TestServer> {
  return startServer(openAi, respond, options);
}

const openAi: Dialect<ChatBody> = {
  basePath: '/v1',
  chatPath: '/v1/chat/completions',
  contentType: 'text/event-stream',
  routes: { '/v1/models': { object: 'list', data: [{ id: 'scripted', object: 'model', context_length: 32_768 }] } },
  error: (status, message) => ({ error: { message, type: 'invalid_request_error', param: null, code: status } }),
  frame: (chunk) => `data: ${typeof chunk === 'string' ? chunk : JSON.stringify(chunk)}\n\n`,
  stream(reply, body) {
    const chunk = (delta: object, more = {}): object => ({
      object: 'chat.completion.chunk',
      choices: [{ index: 0, delta, logprobs: null, finish_reason: null, ...more }],
    });
    const tokens = splitTokens(reply.text);
    const counted = { prompt_tokens: promptSize(body), completion_tokens: tokens.length };
    const usage = body.stream_options && reply.usage !== null ? [{ choices: [], usage: reply.usage ?? counted }] : [];
    return {
      content: [
        chunk({ role: 'assistant', content: null }),
        ...splitTokens(reply.reasoning).map((token) => chunk({ reasoning_content: token })),
        ...tokens.map((token, index) =>
          chunk({ content: token }, body.logprobs ? { logprobs: { content: entriesFor(reply, token, index) } } : {}),
        ),
        ...callsOf(reply, body.messages).flatMap(({ id, name, json }, index) => [
          chunk({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] }),
          ...splitTokens(json).map((token, place) =>
            chunk(
              { tool_calls: [{ index, function: { arguments: token } }] },
              body.logprobs ? { logprobs: { content: entriesFor(reply, token, place) } } : {},
            ),
          ),
        ]),
      ],
      ending: [chunk({}, { finish_reason: reply.finish ?? (reply.calls ? 'tool_calls' : 'stop') }), ...usage, '[DONE]'],
    };
  },
};

export function callsOf({ calls = [] }: Scripted, history: unknown[]): { id: string; name: string; json: string }[] {
  return calls.map(({ name, arguments: given }, index) => ({
    id: `id_${history.length}_${index}`,
    name,
    json: typeof given === 'string' ? given : JSON.stringify(given),
  }));
}

export function splitTokens(text = ''): string[] {
  return text.match(/ ?\w+|[\s\S]/gu) ?? [];
}

export function promptSize(body: { messages: unknown }): number {
  return Math.ceil(JSON.stringify(body.messages).length / 4);
}

export function entriesFor({ logprob = -0.05 }: Scripted, token: string, index: number): object[] | null {
  if (logprob === null) return null;
  const value = typeof logprob === 'number' ? logprob : logprob(token, index);
  const chosen = { token, logprob: value, bytes: [...Buffer.from(token)] };
  const other = { token: '<other>', logprob: Math.log(Math.max(1e-9, (1 - Math.exp(value)) / 2)), bytes: null };
  return [{ ...chosen, top_logprobs: [chosen, other].sort((a, b) => b.logprob - a.logprob) }];
}

export async function startServer<Body>(
  dialect: Dialect<Body>,
  respond: Respond<Body>,
  { key, routes }: ServerOptions,
): Promise<TestServer<Body>> {
  const requests: Body[] = [];
  const headers: IncomingHttpHeaders[] = [];
  const refuse = (status: number, message: string): Scripted => ({ status, body: dialect.error(status, message) });

  function play(response: ServerResponse, reply: Scripted, body: Body): void {
    if (reply.status !== undefined || reply.body !== undefined) {
      response.writeHead(reply.status ?? 200, { 'content-type': 'application/json', ...reply.headers });
      response.end(typeof reply.body === 'string' ? reply.body : JSON.stringify(reply.body ?? {}));
      return;
    }
    const { content, ending } = reply.chunks ? { content: reply.chunks, ending: [] } : dialect.stream(reply, body);
    const last = reply.error ? [{ type: 'error', error: reply.error }] : reply.fault ? [] : ending;
    response.writeHead(200, { 'content-type': dialect.contentType, ...reply.headers });
    response.write([...content, ...last].map(dialect.frame).join(''), () => {
      if (reply.fault === 'drop') response.destroy();
      else if (reply.fault !== 'stall') response.end();
    });
  }

  const server = createServer(async (request, response) => {
    let body = {} as Body;
    let reply: string | Scripted;
    try {
      body = JSON.parse((await readText(request)) || '{}');
      const path = request.url?.split('?')[0] ?? '';
      const route = { ...dialect.routes, ...routes }[path];
      const given = request.headers['x-api-key'] ?? request.headers.authorization?.replace('Bearer ', '');
      if (key !== undefined && given !== key) reply = refuse(401, `Incorrect API key provided: ${given}`);
      else if (path === dialect.chatPath) {
        requests.push(body);
        headers.push(request.headers);
        reply = await respond(body);
      } else if (route === undefined) reply = refuse(404, 'Not found');
      else reply = typeof route === 'function' ? route(body) : { body: route };
    } catch (error) {
      // A 400 is not retried, so a broken script fails its test at once.
      reply = refuse(400, `The test's script threw: ${error}`);
    }
    play(response, typeof reply === 'string' ? { text: reply } : reply, body);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${dialect.basePath}`,
    requests,
    headers,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
