import { z } from 'zod';
import { SurefootError } from '../../../../core/error.js';
import { htmlText } from '../html.js';

const webEngines = ['searxng', 'brave', 'tavily'] as const;
export type WebEngine = (typeof webEngines)[number];

export interface WebResult {
  title: string;
  url: string;
  text: string;
}

/** What differs between search services. */
export interface Engine {
  title: string;
  url: string;
  path: string;
  keyVariable?: string;
  /** With a `body` it is a POST. */
  request(
    query: string,
    key: string,
  ): { params?: Record<string, string>; headers?: Record<string, string>; body?: object };
  results(answer: unknown): WebResult[];
  /** What a status means here, where its number does not say. */
  advice: Record<number, string>;
  /** Whether a 429 with this body passes in a moment. */
  isBriefLimit(body: string): boolean;
}

const count = 5;
const text = z.string().catch('');
const results = z.array(z.object({ title: text, url: text, content: text, description: text }));
const plain = (list: z.infer<typeof results>): WebResult[] =>
  list.map(({ title, url, content }) => ({ title, url, text: content }));

export const engines: Record<WebEngine, Engine> = {
  searxng: {
    title: 'SearXNG',
    url: 'http://localhost:8888',
    path: '/search',
    request: (q) => ({ params: { q, format: 'json' }, headers: { 'accept-language': 'en' } }),
    results(answer) {
      const found = z.object({ results, unresponsive_engines: z.array(z.array(z.unknown())).catch([]) }).parse(answer);
      if (found.results.length > 0 || found.unresponsive_engines.length === 0) return plain(found.results);
      const reasons = found.unresponsive_engines.map((pair) => pair.join(': ')).join(', ');
      throw new SurefootError('transient', `Its engines did not answer (${reasons}).`);
    },
    advice: {
      403: 'Add json to search.formats in its settings.yml.',
      429: 'Its limiter allows four JSON requests an hour: turn it off for this address.',
    },
    isBriefLimit: () => false,
  },
  brave: {
    title: 'Brave Search',
    url: 'https://api.search.brave.com',
    path: '/res/v1/web/search',
    keyVariable: 'BRAVE_API_KEY',
    request: (q, key) => ({
      params: { q, count: String(count), text_decorations: 'false' },
      headers: { 'x-subscription-token': key },
    }),
    results: (answer) =>
      (z.object({ web: z.object({ results }).optional() }).parse(answer).web?.results ?? []).map((result) => ({
        title: htmlText(result.title),
        url: result.url,
        text: htmlText(result.description),
      })),
    advice: { 401: 'Check BRAVE_API_KEY.', 402: 'The quota is spent.', 422: 'Check BRAVE_API_KEY.' },
    isBriefLimit: (body) => !body.includes('QUOTA_LIMITED'),
  },
  tavily: {
    title: 'Tavily',
    url: 'https://api.tavily.com',
    path: '/search',
    keyVariable: 'TAVILY_API_KEY',
    request: (query, key) => ({
      headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
      body: { query, max_results: count, search_depth: 'basic' },
    }),
    results: (answer) => plain(z.object({ results }).parse(answer).results),
    advice: {
      401: 'Check TAVILY_API_KEY.',
      432: "The plan's limit is reached.",
      433: 'The spending limit is reached.',
    },
    isBriefLimit: () => true,
  },
};
