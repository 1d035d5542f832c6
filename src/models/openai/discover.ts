import { type Endpoint, isLoopback, requireListed, type ServedOptions, withPath } from '../served/endpoint.js';
import { contentOf, greet, inquire } from '../served/http.js';
import { type Facts, free, listing, positive, providerAt, type Tariff, unknownPrice } from '../served/profile.js';

export interface Server extends Facts {
  kind: 'openai' | 'llama-server' | 'vllm' | 'lm-studio' | 'openrouter' | 'ollama' | 'other';
  tariff: Tariff;
  /** Its template leaves the calls out of a history. */
  dropsCalls?: boolean;
}

export interface ListedModel {
  id: string;
  owned_by?: string;
  created?: number;
  shutdown_date?: string | number | null;
  /** llama-server */
  meta?: { n_params?: number } | null;
  /** vLLM */
  max_model_len?: number;
  /** Groq and others */
  context_window?: number;
  /** OpenRouter, from here on */
  context_length?: number;
  top_provider?: { context_length?: number | null; max_completion_tokens?: number | null };
  supported_parameters?: string[];
  architecture?: { input_modalities?: string[] };
  pricing?: { prompt?: string; completion?: string };
}

interface StudioModel {
  key?: string;
  capabilities?: { vision?: boolean };
  loaded_instances?: { id?: string; config?: { context_length?: number } }[];
}

/** What llama-server tells of itself. */
interface Props {
  default_generation_settings?: { n_ctx?: number };
  chat_template?: string;
  modalities?: { vision?: boolean };
}

/** What Ollama and LM Studio load a model with unless told otherwise. Both may cut a longer prompt without a word. */
const desktopWindow = 4096;

export function modelsIn(list: { data?: unknown } | undefined): ListedModel[] {
  return Array.isArray(list?.data) ? list.data.filter((model) => typeof model?.id === 'string') : [];
}

/** Works out, by free requests alone, which server this is and what it tells of the model. */
export async function discover(endpoint: Endpoint, options: ServedOptions): Promise<Server> {
  const { name, signal } = options;
  const models = modelsIn(contentOf(await greet(endpoint, '/models', options)));
  const host = endpoint.url.hostname;
  const listed = models.find(({ id }) => id === name);
  const ownTariff = isLoopback(endpoint.url) ? free : unknownPrice;

  if (host === 'api.openai.com') {
    requireListed(endpoint, name, models);
    return { kind: 'openai', ...listing(name, 'openai') };
  }
  if (host === 'openrouter.ai' || models[0]?.top_provider) {
    // Its list is public, so it says nothing of the key. A suffix such as `:nitro` picks a route, not a model.
    await greet(endpoint, '/key', options);
    const model = listed ?? models.find(({ id }) => id === name.split(':')[0]);
    if (!model && !name.startsWith('@')) requireListed(endpoint, name, models);
    return openRouter(name, model);
  }
  if (models[0]?.owned_by === 'vllm') {
    requireListed(endpoint, name, models);
    return { kind: 'vllm', window: listed?.max_model_len, tariff: ownTariff };
  }
  if (listed?.owned_by === 'library' || models[0]?.owned_by === 'library') {
    return { kind: 'ollama', window: desktopWindow, tariff: unknownPrice };
  }

  const provider = providerAt(endpoint.url);
  if (provider === undefined) {
    const root = { ...endpoint, url: withPath(endpoint.url, (path) => path.replace(/\/v1$/, '')) };
    const props = `/props?model=${encodeURIComponent(name)}`;
    // llama-server shows its list to anyone, and checks the key here.
    const isLlama = models[0]?.owned_by === 'llamacpp';
    const told = isLlama
      ? contentOf<Props>(await greet(root, props, options))
      : await inquire<Props>(root, props, signal);
    if (isLlama || told?.default_generation_settings) {
      const window = told?.default_generation_settings?.n_ctx;
      const parameters = (listed ?? models[0])?.meta?.n_params;
      const [tools, images] = [told?.chat_template?.includes('tools'), told?.modalities?.vision];
      const dropsCalls = tools && !told?.chat_template?.includes('tool_calls');
      return { kind: 'llama-server', window, parameters, tools, images, dropsCalls, prefill: true, tariff: ownTariff };
    }
    const studio = (await inquire<{ models?: StudioModel[] }>(root, '/api/v1/models', signal))?.models;
    if (Array.isArray(studio) && studio[0]?.loaded_instances) {
      const loaded = studio.flatMap((model) => model.loaded_instances ?? []).find(({ id }) => id === name);
      const model = studio.find(({ key }) => key === name);
      const window = (loaded ?? model?.loaded_instances?.[0])?.config?.context_length ?? desktopWindow;
      return { kind: 'lm-studio', window, images: model?.capabilities?.vision, tariff: ownTariff };
    }
  }
  // An unknown server that offers one of OpenAI's closed models is a gateway to it. Open weights may be run anywhere.
  const known = provider || !name.includes('oss') ? listing(name, provider ?? 'openai') : { tariff: unknownPrice };
  const window = positive(listed?.max_model_len ?? listed?.context_length ?? listed?.context_window);
  return { kind: 'other', ...known, ...(window && { window }) };
}

function openRouter(name: string, model: ListedModel | undefined): Server {
  const [input, output] = [Number(model?.pricing?.prompt), Number(model?.pricing?.completion)];
  const stated: Tariff = ({ prompt = 0, completion = 0 }) => prompt * input + completion * output;
  return {
    kind: 'openrouter',
    window: model?.top_provider?.context_length ?? model?.context_length,
    outputLimit: model?.top_provider?.max_completion_tokens ?? undefined,
    logprobs: model?.supported_parameters?.includes('logprobs'),
    tools: model?.supported_parameters?.includes('tools'),
    images: model?.architecture?.input_modalities?.includes('image'),
    // A router's price is given as -1.
    tariff: input >= 0 && output >= 0 ? stated : listing(name, 'openrouter').tariff,
  };
}
