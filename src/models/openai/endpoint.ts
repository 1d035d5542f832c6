import { bearer, type Endpoint, parseBaseUrl, readKey, withPath } from '../served/endpoint.js';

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
