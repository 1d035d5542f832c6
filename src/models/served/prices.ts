import { calcPrice, findProvider } from '@pydantic/genai-prices';
import type { Counts } from './collect.js';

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
