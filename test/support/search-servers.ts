import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export interface SearchRequest {
  method: string;
  path: string;
  query: string;
  params: URLSearchParams;
  headers: IncomingHttpHeaders;
}

export interface SearchReply {
  status?: number;
  headers?: Record<string, string>;
  body: object | string;
}

export interface SearchServer {
  url: string;
  requests: SearchRequest[];
  /** Given, in order, instead of the service's own answers. */
  mishaps: SearchReply[];
}

export const searchKey = 'key-for-tests';
const page = { title: 'Days in a month', url: 'https://docs.example/calendar' };
export const snippet = 'monthrange() gives the first weekday & the number of days.';

async function serve(answer: (request: SearchRequest) => SearchReply): Promise<SearchServer> {
  const [requests, mishaps]: [SearchRequest[], SearchReply[]] = [[], []];
  const server = createServer(async (incoming, response) => {
    const { pathname: path, searchParams: params } = new URL(incoming.url ?? '', 'http://127.0.0.1');
    const sent = await text(incoming);
    const query = sent ? JSON.parse(sent).query : (params.get('q') ?? '');
    const request = { method: incoming.method ?? '', path, query, params, headers: incoming.headers };
    requests.push(request);
    const { status = 200, headers, body } = mishaps.shift() ?? answer(request);
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, mishaps };
}

export function searxngServer(): Promise<SearchServer> {
  return serve(({ path, query, params, headers }) => {
    if (path !== '/search') return { status: 404, body: 'Not Found' };
    if (params.get('format') !== 'json') return { body: '<html></html>' };
    const likeBrowser =
      headers.accept?.includes('text/html') && headers['accept-language'] && headers['accept-encoding'];
    if (!likeBrowser) return { status: 429, body: 'Too Many Requests' };
    if (/(?:^| )[!:<]/.test(query)) return { status: 302, headers: { location: '/elsewhere' }, body: '' };
    const results = [
      { title: 'No snippet', url: 'https://docs.example/empty', content: '' },
      { ...page, content: snippet },
    ];
    return { body: { query, results, unresponsive_engines: [['bing', 'timeout']] } };
  });
}

export const braveError = (status: number, code: string): SearchReply => ({
  status,
  headers: { 'x-ratelimit-reset': '0, 1419704' },
  body: { type: 'ErrorResponse', error: { code, status, detail: code } },
});

export function braveServer(): Promise<SearchServer> {
  return serve(({ method, path, query, params, headers }) => {
    if (method !== 'GET' || path !== '/res/v1/web/search') return { status: 404, body: 'Not Found' };
    if (headers['x-subscription-token'] !== searchKey) return braveError(422, 'SUBSCRIPTION_TOKEN_INVALID');
    if (query.length > 400 || query.split(' ').length > 50) return braveError(422, 'VALIDATION');
    const escaped = snippet.replace('&', '&amp;');
    const description = params.get('text_decorations') === 'false' ? escaped : `<strong>${escaped}</strong>`;
    return { body: { web: { results: [page, { ...page, description }] } } };
  });
}

export function tavilyServer(): Promise<SearchServer> {
  return serve(({ method, path, query, headers }) => {
    if (method !== 'POST' || path !== '/search') return { status: 404, body: 'Not Found' };
    const { authorization } = headers;
    if (authorization !== `Bearer ${searchKey}`) return { status: 401, body: { detail: { error: 'Unauthorized' } } };
    if (query.length > 400) return { status: 400, body: { detail: { error: 'Query is too long.' } } };
    return { body: { results: [{ ...page, content: snippet, score: 0.9 }] } };
  });
}
