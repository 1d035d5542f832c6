import { calcPrice, findProvider } from '@pydantic/genai-prices';
import type { ModelProfile } from '../../core/model.js';
import type { Counts } from './collect.js';

/** What a server or the price list told of a model. */
export interface Facts {
  window?: number;
  outputLimit?: number;
  parameters?: number;
  prefill?: boolean;
  logprobs?: boolean;
}

export const carefulWindow = 8192;
const weakBelow = 2.9e9;
const largeWindow = 100_000;

export function profileFrom(spec: string, facts: Facts): ModelProfile {
  const window = positive(facts.window) ?? carefulWindow;
  const weak = (positive(facts.parameters) ?? parametersInName(spec) ?? Number.POSITIVE_INFINITY) < weakBelow;
  const large = window >= largeWindow;
  return {
    spec,
    window,
    outputLimit: Math.min(positive(facts.outputLimit) ?? (large ? 16_384 : 8192), 32_768, Math.ceil(window / 2)),
    editFormat: large && !weak ? 'search-replace' : 'whole',
    strength: weak ? 'weak' : 'capable',
    prefill: facts.prefill ?? false,
    logprobs: facts.logprobs ?? true,
  };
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
