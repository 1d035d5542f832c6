import type { AnthropicModel } from './anthropic/index.js';
import type { Tag } from './ollama/discover.js';
import type { ListedModel } from './openai/discover.js';
import { parametersInName } from './served/profile.js';

// Names expire, so these are rules of thumb over a server's own list, and none of them names a model.

/** The largest first, with a model made for code counted at twice its size. Cloud and base models come last. */
export function rankOllama(tags: Tag[]): string[] {
  const size = ({ name, details }: Tag): number => parametersInName(`${details?.parameter_size} ${name}`) ?? 0;
  return bestFirst(tags, [
    ({ name }) => !/[:-](base|text)\b/.test(name),
    ({ name, remote_host }) => !remote_host && !/[:-]cloud$/.test(name),
    (tag) => size(tag) * (/code|devstral/i.test(tag.name) ? 2 : 1),
  ]).map(({ name }) => name);
}

/** The list comes newest first. The middle line leads, because a run makes many calls. */
export function rankAnthropic(models: AnthropicModel[]): string[] {
  const usable = models.filter(({ lifecycle }) => lifecycle !== 'retired');
  return bestFirst(usable, [({ lifecycle }) => lifecycle !== 'deprecated', ({ id }) => id.includes('sonnet')]).map(
    ({ id }) => id,
  );
}

const notForChat =
  /embed|whisper|tts|audio|realtime|live|transcribe|image|dall-e|sora|moderation|guard|rerank|search|computer-use|codex|davinci|babbage|turbo-instruct|^(gpt-[\d.]+|o\d)-pro/i;

/** The newest general model that is not about to be shut down, and that gives probabilities where the list tells. */
export function rankOpenAi(models: ListedModel[]): string[] {
  return bestFirst(
    models.filter(({ id }) => !notForChat.test(id)),
    [
      ({ shutdown_date }) => !shutdown_date,
      ({ supported_parameters }) => supported_parameters?.includes('logprobs') ?? true,
      ({ id }) => !/\b(mini|nano|preview|free|latest)\b|^ft:|\d{4}-\d\d-\d\d/.test(id),
      ({ id }) => /coder|^gpt-\d/i.test(id),
      ({ created }) => created ?? 0,
    ],
  ).map(({ id }) => id);
}

/** Sorts by the first merit, then by the next among equals. */
function bestFirst<T>(items: T[], merits: ((item: T) => number | boolean)[]): T[] {
  return items.toSorted((a, b) => merits.map((merit) => Number(merit(b)) - Number(merit(a))).find(Boolean) ?? 0);
}
