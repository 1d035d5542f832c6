import { bearer, type Endpoint, parseBaseUrl, readKey, withPath } from '../served/endpoint.js';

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
