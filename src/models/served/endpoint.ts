import { SurefootError } from '../../core/error.js';
import type { Price, Progress, Reasoning } from '../../core/model.js';
import { didYouMean } from '../../core/nearest.js';

/** What every served provider is opened with. */
export interface ServedOptions {
  name: string;
  baseUrl?: string;
  /** The user's own figure for the window. */
  window?: number;
  reasoning?: Reasoning;
  price?: Price;
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

export interface Endpoint {
  /** How messages name the server, such as `Ollama at 127.0.0.1:11434`. */
  label: string;
  url: URL;
  headers: Record<string, string>;
  keyVariable: string;
  key: string | undefined;
  /** What to do when nothing answers. */
  downHint?: string;
}

export function parseBaseUrl(text: string): URL {
  const url = URL.parse(text.trim());
  // The text is not repeated, since it may hold a password.
  if (url === null || !['http:', 'https:'].includes(url.protocol)) {
    throw new SurefootError('usage', 'The base URL is not an http:// or https:// address.', {
      hint: 'Write it in full, such as http://127.0.0.1:8000/v1.',
    });
  }
  if (url.username !== '' || url.password !== '') {
    const message = 'The base URL holds a user name or password, which would be stored with the run.';
    throw new SurefootError('usage', message, { hint: "Take it out, and put the key in the provider's variable." });
  }
  return url;
}

export function withPath(url: URL, change: (path: string) => string): URL {
  const changed = new URL(url);
  changed.pathname = change(url.pathname.replace(/\/$/, ''));
  return changed;
}

export function isLoopback(url: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1?\]|0\.0\.0\.0)$/.test(url.hostname);
}

export function readKey(env: NodeJS.ProcessEnv, variable: string, required: boolean): string | undefined {
  const key = env[variable]?.trim() || undefined;
  if (key === undefined && required) {
    throw new SurefootError('usage', `${variable} is not set, and this model needs a key.`);
  }
  if (key !== undefined && /[^\x20-\x7e]/.test(key)) {
    throw new SurefootError('usage', `${variable} holds a line break or another character that no key has.`);
  }
  return key;
}

export function bearer(key: string | undefined): Record<string, string> {
  return key === undefined ? {} : { authorization: `Bearer ${key}` };
}

/** An empty list shows nothing, since a gateway may lack the route. */
export function requireListed({ label }: Endpoint, name: string, models: { id: string }[]): void {
  const ids = models.map(({ id }) => id);
  if (ids.length === 0 || ids.includes(name)) return;
  throw new SurefootError('usage', `${label} has no model "${name}".`, { hint: didYouMean(name, ids) });
}

export const openRouterUrl = 'https://openrouter.ai/api/v1';

const hosts: Record<string, { label: string; keyVariable: string }> = {
  'api.openai.com': { label: 'OpenAI', keyVariable: 'OPENAI_API_KEY' },
  'openrouter.ai': { label: 'OpenRouter', keyVariable: 'OPENROUTER_API_KEY' },
};

export function openAiEndpoint(env: NodeJS.ProcessEnv, baseUrl?: string): Endpoint {
  const given = parseBaseUrl(baseUrl ?? (env.OPENAI_BASE_URL?.trim() || 'https://api.openai.com/v1'));
  // People paste the bare address, or that of the route itself.
  const url = withPath(given, (path) => path.replace(/\/chat\/completions$/, '') || '/v1');
  const host = hosts[url.hostname];
  const keyVariable = host?.keyVariable ?? 'OPENAI_API_KEY';
  const key = readKey(env, keyVariable, host !== undefined);
  return { label: host?.label ?? url.origin, url, headers: bearer(key), key, keyVariable };
}

export function anthropicEndpoint(env: NodeJS.ProcessEnv, baseUrl?: string): Endpoint {
  const given = parseBaseUrl(baseUrl ?? (env.ANTHROPIC_BASE_URL?.trim() || 'https://api.anthropic.com'));
  const url = withPath(given, (path) => path.replace(/\/v1(\/messages)?$/, ''));
  const official = url.hostname === 'api.anthropic.com';
  const keyVariable = 'ANTHROPIC_API_KEY';
  const key = readKey(env, keyVariable, official);
  const headers = { 'anthropic-version': '2026-10-21', ...(key && { 'x-api-key': key }) };
  return { label: official ? 'Anthropic' : url.origin, url, headers, key, keyVariable };
}

export function ollamaEndpoint(env: NodeJS.ProcessEnv, baseUrl?: string): Endpoint {
  const given = parseBaseUrl(baseUrl ?? hostToUrl(env.OLLAMA_HOST?.trim() ?? ''));
  const url = withPath(given, (path) => path.replace(/\/(v1|api)$/, ''));
  // The variable also tells the server where to listen, and "everywhere" is no address to call.
  if (url.hostname === '0.0.0.0') url.hostname = '127.0.0.1';
  if (url.hostname === '[::]') url.hostname = '[::1]';
  const keyVariable = 'OLLAMA_API_KEY';
  const key = readKey(env, keyVariable, false);
  const downHint = 'Start it with `ollama serve`, or set OLLAMA_HOST to where it runs.';
  return { label: `Ollama at ${url.host}`, url, headers: bearer(key), key, keyVariable, downHint };
}

/** OLLAMA_HOST may leave out the scheme, the host or the port. */
function hostToUrl(host: string): string {
  if (host.includes('://')) return host;
  const [address = '', ...path] = host.split('/');
  const named = address === '' || /^:\d+$/.test(address) ? `127.0.0.1${address}` : address;
  return [`http://${named}${/:\d+$/.test(named) ? '' : ':11434'}`, ...path].join('/');
}
