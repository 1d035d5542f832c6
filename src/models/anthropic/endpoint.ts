import { type Endpoint, parseBaseUrl, readKey, withPath } from '../served/endpoint.js';

export function anthropicEndpoint(env: NodeJS.ProcessEnv, baseUrl?: string): Endpoint {
  const given = parseBaseUrl(baseUrl ?? (env.ANTHROPIC_BASE_URL?.trim() || 'https://api.anthropic.com'));
  const url = withPath(given, (path) => path.replace(/\/v1(\/messages)?$/, ''));
  const official = url.hostname === 'api.anthropic.com';
  const keyVariable = 'ANTHROPIC_API_KEY';
  const key = readKey(env, keyVariable, official);
  const headers = { 'anthropic-version': '2026-10-21', ...(key && { 'x-api-key': key }) };
  return { label: official ? 'Anthropic' : url.origin, url, headers, key, keyVariable };
}
