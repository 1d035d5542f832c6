import { messageOf } from '../core/error.js';
import { anthropicEndpoint } from './anthropic/endpoint.js';
import type { AnthropicModel } from './anthropic/index.js';
import type { Shown, Tag } from './ollama/discover.js';
import { ollamaEndpoint } from './ollama/endpoint.js';
import { modelsIn } from './openai/discover.js';
import { openAiEndpoint, openRouterUrl } from './openai/endpoint.js';
import { rankAnthropic, rankOllama, rankOpenAi } from './rank.js';
import type { Endpoint } from './served/endpoint.js';
import { sortFailure } from './served/failure.js';
import { contentOf, greet, inquire } from './served/http.js';

export interface DetectedProvider {
  provider: 'ollama' | 'anthropic' | 'openai';
  /** Where it was found: `Ollama at 127.0.0.1:11434`, or the name of a variable. Never a key. */
  source: string;
  /** Its chat models, best for code first. */
  models: string[];
  /** The suggested `--model`. Null if there is none, and then `problem` says why. */
  spec: string | null;
  /** The `--base-url` that goes with it, where one is needed. */
  baseUrl?: string;
  problem?: string;
}

type Env = NodeJS.ProcessEnv;

const patienceMs = 5000;

/** The providers at hand: Ollama first, then each key. Only free requests are made, and nothing is thrown. */
export async function detectProviders(env: Env): Promise<DetectedProvider[]> {
  const signal = AbortSignal.timeout(patienceMs);
  const firstSet = (...variables: string[]): string | undefined => variables.find((name) => env[name]?.trim());
  const anthropic = firstSet('ANTHROPIC_API_KEY');
  const openAi = firstSet('OPENAI_API_KEY', 'OPENAI_BASE_URL');
  const router = firstSet('OPENROUTER_API_KEY');
  const found = await Promise.all([
    detectOllama(env, signal),
    anthropic && suggest({ provider: 'anthropic', source: anthropic }, () => anthropicModels(env, signal)),
    openAi && suggest({ provider: 'openai', source: openAi }, () => openAiModels(env, signal)),
    router &&
      suggest({ provider: 'openai', source: router, baseUrl: openRouterUrl }, async () => {
        await greet(openAiEndpoint(env, openRouterUrl), '/key', { signal });
        return openAiModels(env, signal, openRouterUrl);
      }),
  ]);
  return found.filter((one) => typeof one === 'object');
}

async function suggest(
  where: Pick<DetectedProvider, 'provider' | 'source' | 'baseUrl'>,
  list: () => Promise<string[]>,
): Promise<DetectedProvider> {
  try {
    const models = await list();
    if (models[0] === undefined) return { ...where, models, spec: null, problem: 'It has no chat model.' };
    return { ...where, models, spec: `${where.provider}:${models[0]}` };
  } catch (error) {
    const late = error instanceof Error && error.name === 'TimeoutError';
    const problem = late ? `It did not answer within ${patienceMs / 1000} s.` : messageOf(error);
    return { ...where, models: [], spec: null, problem };
  }
}

async function detectOllama(env: Env, signal: AbortSignal): Promise<DetectedProvider | undefined> {
  let label: string | undefined;
  const found = await suggest({ provider: 'ollama', source: 'OLLAMA_HOST' }, async () => {
    const endpoint = ollamaEndpoint(env);
    const { models = [] } = await listAt<{ models?: Tag[] }>(endpoint, '/api/tags', signal);
    label = endpoint.label;
    const chatting = await Promise.all(models.map(async (tag) => ((await chats(endpoint, tag, signal)) ? [tag] : [])));
    return rankOllama(chatting.flat());
  });
  if (label !== undefined) return { ...found, source: label };
  // Not having Ollama is a problem only for someone who said where it is.
  return env.OLLAMA_HOST?.trim() ? found : undefined;
}

async function chats(endpoint: Endpoint, { name, details }: Tag, signal: AbortSignal): Promise<boolean> {
  const shown = await inquire<Shown>(endpoint, '/api/show', signal, { model: name }).catch(() => undefined);
  return shown?.capabilities?.includes('completion') ?? !/embed|bert/i.test(`${name} ${details?.family}`);
}

async function anthropicModels(env: Env, signal: AbortSignal): Promise<string[]> {
  const list = await listAt<{ data?: AnthropicModel[] }>(anthropicEndpoint(env), '/v1/models?limit=1000', signal);
  return rankAnthropic(list.data ?? []);
}

async function openAiModels(env: Env, signal: AbortSignal, baseUrl?: string): Promise<string[]> {
  return rankOpenAi(modelsIn(await listAt(openAiEndpoint(env, baseUrl), '/models', signal)));
}

async function listAt<T>(endpoint: Endpoint, path: string, signal: AbortSignal): Promise<T> {
  const answer = await greet(endpoint, path, { signal });
  const list = contentOf<T>(answer);
  if (list === undefined) throw sortFailure(endpoint, answer);
  return list;
}
