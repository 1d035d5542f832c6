import type Anthropic from '@anthropic-ai/sdk';
import { messageOf } from '../core/error.js';
import type { Shown, Tag } from './ollama/discover.js';
import { type ListedModel, modelsIn } from './openai/discover.js';
import { anthropicEndpoint, type Endpoint, ollamaEndpoint, openAiEndpoint, openRouterUrl } from './served/endpoint.js';
import { sortFailure } from './served/failure.js';
import { contentOf, greet, inquire } from './served/http.js';
import { listing, parametersInName } from './served/profile.js';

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
  const list = await listAt<{ data?: Anthropic.ModelInfo[] }>(anthropicEndpoint(env), '/v1/models?limit=1000', signal);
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

// Names expire, so these are rules of thumb over a server's own list, and none of them names a model.

/** The largest first, with a model made for code counted at twice its size. Cloud and base models come last. */
function rankOllama(tags: Tag[]): string[] {
  const size = ({ name, details }: Tag): number => parametersInName(`${details?.parameter_size} ${name}`) ?? 0;
  return bestFirst(tags, [
    ({ name }) => !/[:-](base|text)\b/.test(name),
    ({ name, remote_host }) => !remote_host && !/[:-]cloud$/.test(name),
    (tag) => size(tag) * (/code|devstral/i.test(tag.name) ? 2 : 1),
  ]).map(({ name }) => name);
}

/** A model that is newer than the price list cannot be held to `--max-cost` until its price is set. */
const isPriced = (id: string, provider: string): boolean => listing(id, provider).tariff({}) !== null;

/** The list comes newest first. The middle line leads, because a run makes many calls. */
function rankAnthropic(models: Anthropic.ModelInfo[]): string[] {
  return bestFirst(
    models.filter(({ lifecycle }) => lifecycle !== 'retired'),
    [
      ({ lifecycle }) => lifecycle !== 'deprecated',
      ({ id }) => id.includes('sonnet'),
      ({ id }) => isPriced(id, 'anthropic'),
    ],
  ).map(({ id }) => id);
}

const notForChat =
  /embed|whisper|tts|audio|realtime|live|transcribe|image|dall-e|sora|moderation|guard|rerank|search|computer-use|codex|davinci|babbage|turbo-instruct|^(gpt-[\d.]+|o\d)-pro/i;

/** The newest general model that is not about to be shut down, and that takes tools where the list tells. */
function rankOpenAi(models: ListedModel[]): string[] {
  return bestFirst(
    models.filter(({ id }) => !notForChat.test(id)),
    [
      ({ shutdown_date }) => !shutdown_date,
      ({ supported_parameters }) => supported_parameters?.includes('tools') ?? true,
      ({ id }) => !/\b(mini|nano|preview|free|latest)\b|^ft:|\d{4}-\d\d-\d\d/.test(id),
      ({ id }) => /coder|^gpt-\d/i.test(id),
      ({ id, pricing }) => pricing !== undefined || isPriced(id, 'openai'),
      ({ created }) => created ?? 0,
    ],
  ).map(({ id }) => id);
}

/** Sorts by the first merit, then by the next among equals. */
function bestFirst<T>(items: T[], merits: ((item: T) => number | boolean)[]): T[] {
  return items.toSorted((a, b) => merits.map((merit) => Number(merit(b)) - Number(merit(a))).find(Boolean) ?? 0);
}
