import { SurefootError } from '../../core/error.js';
import type { Endpoint, ServedOptions } from '../served/endpoint.js';
import { sortFailure } from '../served/failure.js';
import { contentOf, greet, inquire } from '../served/http.js';
import { positive } from '../served/profile.js';

export interface Tag {
  name: string;
  remote_host?: string;
  context_length?: number;
  details?: { family?: string; parameter_size?: string };
}

export interface Shown {
  capabilities?: string[];
  parameters?: string;
  remote_host?: string;
  model_info?: Record<string, unknown>;
}

export interface OllamaModel {
  /** What the model was trained for. */
  longestWindow: number | undefined;
  /** The `num_ctx` of its Modelfile, and the one that it is loaded with now. */
  ownWindow: number | undefined;
  loadedWindow: number | undefined;
  parameters: number | undefined;
  thinks: boolean;
  /** Undefined: the server is too old to tell. */
  tools: boolean | undefined;
  images: boolean;
  cloud: boolean;
  logprobs: boolean;
  /** It obeys `truncate: false`. */
  refusesOverflow: boolean;
}

export async function discover(endpoint: Endpoint, options: ServedOptions): Promise<OllamaModel> {
  const { name, signal } = options;
  const answer = await greet(endpoint, '/api/show', options, { model: name });
  const shown = contentOf<Shown>(answer);
  if (shown === undefined) {
    if (answer.status !== 404) throw new SurefootError('usage', sortFailure(endpoint, answer).message);
    throw await notPulled(endpoint, options);
  }
  if (shown.capabilities?.includes('completion') === false) {
    throw new SurefootError('usage', `The Ollama model "${name}" cannot chat.`, {
      hint: 'See `ollama list` for others.',
    });
  }
  const [running, about] = await Promise.all([
    inquire<{ models?: Tag[] }>(endpoint, '/api/ps', signal),
    inquire<{ version?: string }>(endpoint, '/api/version', signal),
  ]);
  // A build from source calls itself 0.0.0.
  const version = about?.version ?? '0.0.0';
  const since = (release: string): boolean =>
    version === '0.0.0' || version.localeCompare(release, 'en', { numeric: true }) >= 0;
  const info = shown.model_info ?? {};
  return {
    longestWindow: positive(info[`${info['general.architecture']}.context_length`]),
    ownWindow: positive(Number(/^num_ctx +(\d+)/m.exec(shown.parameters ?? '')?.[1])),
    loadedWindow: positive(running?.models?.find((tag) => [name, `${name}:latest`].includes(tag.name))?.context_length),
    parameters: positive(info['general.parameter_count']),
    thinks: shown.capabilities?.includes('thinking') ?? false,
    tools: shown.capabilities?.includes('tools'),
    images: shown.capabilities?.includes('vision') ?? false,
    cloud: Boolean(shown.remote_host) || /[:-]cloud$/.test(name) || endpoint.url.hostname === 'ollama.com',
    logprobs: since('0.12.11'),
    refusesOverflow: since('0.12.6'),
  };
}

async function notPulled(endpoint: Endpoint, { name, signal }: ServedOptions): Promise<SurefootError> {
  const tags = await inquire<{ models?: Tag[] }>(endpoint, '/api/tags', signal);
  if (tags === undefined) {
    return new SurefootError('usage', `The server at ${endpoint.url.host} does not answer as Ollama does.`, {
      hint: `If it is OpenAI-compatible, use openai:${name}.`,
    });
  }
  const names = (tags.models ?? []).map((tag) => tag.name);
  const others = names.length === 0 ? '' : ` It has: ${names.slice(0, 10).join(', ')}.`;
  return new SurefootError('usage', `${endpoint.label} has no model "${name}".`, {
    hint: `Get it with \`ollama pull ${name}\`.${others}`,
  });
}
