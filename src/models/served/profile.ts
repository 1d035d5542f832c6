import { calcPrice, findProvider } from '@pydantic/genai-prices';
import type { ModelProfile, Price } from '../../core/model.js';
import type { Counts } from './collect.js';

/** What a server or the price list told of a model. */
export interface Facts {
  window?: number;
  outputLimit?: number;
  parameters?: number;
  prefill?: boolean;
  logprobs?: boolean;
  tools?: boolean;
  images?: boolean;
}

export const carefulWindow = 8192;
/** What any recent hosted model holds. A refusal that names a smaller window corrects it. */
const modernWindow = 128_000;
const largeWindow = 100_000;
/** Thinking counts as output, and OpenAI advises 25,000 tokens of room for it. */
const roomToThink = 32_768;
const longestKnownReply = 128_000;

export function profileFrom(spec: string, facts: Facts): ModelProfile {
  const parameters = positive(facts.parameters) ?? parametersInName(spec);
  const strength = strengthFor(parameters);
  // A small model of open weights is as often served with a small window.
  const small = parameters !== undefined && parameters < 2e10;
  const window = positive(facts.window) ?? (small ? carefulWindow : modernWindow);
  const large = window >= largeWindow;
  const stated = positive(facts.outputLimit);
  return {
    spec,
    window,
    outputLimit: Math.min(stated ?? (large ? roomToThink : 8192), roomToThink, Math.ceil(window / 2)),
    longestReply: stated ?? longestKnownReply,
    editFormat: large && strength === 'capable' ? 'search-replace' : 'whole',
    strength,
    prefill: facts.prefill ?? false,
    logprobs: facts.logprobs ?? true,
    tools: facts.tools ?? true,
    images: facts.images ?? strength === 'capable',
  };
}

/** A first guess, for a model whose strength is not set. A 3B model solves far more when it is treated as weak. */
export function strengthFor(parameters = Number.POSITIVE_INFINITY): ModelProfile['strength'] {
  return parameters < 6e9 ? 'weak' : 'capable';
}

/** Reads `1.5B` or `135M`. The `A3B` of a mixture of experts is its active part, and a context of `1M` is no size. */
export function parametersInName(name: string): number | undefined {
  const [, billions, millions] =
    /(?<![a-z\d.])(?:(\d{1,4}(?:\.\d{1,2})?)b|(\d{2,3}(?:\.\d{1,2})?)m)(?![a-z\d])/i.exec(name) ?? [];
  return positive(Number(billions) * 1e9) ?? positive(Number(millions) * 1e6);
}

export function positive(value: unknown): number | undefined {
  return typeof value === 'number' && value > 0 ? value : undefined;
}

/** Dollars for a call of this size, or null where the price is unknown. */
export type Tariff = (counts: Counts) => number | null;

export const free: Tariff = () => 0;
export const unknownPrice: Tariff = () => null;

/** The user's own price. Those who count writes to their cache charge a quarter more for them. */
export function tariffAt({ input, output, cachedInput = input }: Price): Tariff {
  return ({ prompt = 0, completion = 0, cacheRead = 0, cacheWrite = 0 }) =>
    (Math.max(0, prompt - cacheRead + cacheWrite / 4) * input + cacheRead * cachedInput + completion * output) / 1e6;
}

/** What the bundled price list knows of a model. The list is never updated over the network. */
export function listing(name: string, providerId: string): { tariff: Tariff; window?: number } {
  const found = calcPrice({ input_tokens: 1, output_tokens: 1 }, name, { providerId });
  if (found === null) return { tariff: unknownPrice };
  const tariff: Tariff = ({ prompt = 0, completion = 0, cacheRead = 0, cacheWrite = 0 }) => {
    const usage = {
      input_tokens: Math.max(prompt, cacheRead + cacheWrite),
      output_tokens: completion,
      cache_read_tokens: cacheRead,
      cache_write_tokens: cacheWrite,
    };
    return calcPrice(usage, name, { providerId })?.total_price ?? null;
  };
  return { tariff, window: found.model.context_window };
}

export function providerAt(url: URL): string | undefined {
  return findProvider({ providerApiUrl: url.href })?.id;
}
