import type { Rate } from '../../../papers/statistics.js';

export const whole = (value: number): string => Math.round(value).toLocaleString('en-US');
export const percent = (share: number): string => `${Math.round(share * 100)}%`;

/** A difference of two rates, in percentage points. */
export function points(difference: number): string {
  const rounded = Math.round(difference * 100);
  return rounded === 0 ? '0' : `${rounded > 0 ? '+' : '−'}${Math.abs(rounded)}`;
}

export function rateText({ count, n, rate, low, high }: Rate): string {
  if (rate === null || low === null || high === null) return 'no cases';
  return `${count}/${n} · ${percent(rate)} (${Math.round(low * 100)}–${Math.round(high * 100)})`;
}
