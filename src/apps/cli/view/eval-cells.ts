import type { Mean, Rate } from '../../../papers/statistics.js';
import type { ArmReport, Comparison } from '../../eval/results.js';
import { number } from './format.js';

const percent = (fraction: number): string => String(Math.round(100 * fraction));
const points = (fraction: number): string => `${Math.round(100 * fraction) > 0 ? '+' : ''}${percent(fraction)}`;

export function rateText({ count, n, rate, low, high }: Rate): string {
  if (rate === null || low === null || high === null) return '-';
  return `${count}/${n} ${percent(rate)}% (${percent(low)}-${percent(high)})`;
}

export function changeText({ difference, low, high }: Comparison): string {
  return `${points(difference)} (${points(low)} to ${points(high)})`;
}

export const rounded = (value: number): string =>
  value >= 100 ? number(Math.round(value)) : String(Number(value.toPrecision(3)));

export function meanText(value: Mean | undefined, arm: ArmReport, show = rounded): string {
  if (!value || value.mean === null) return '-';
  return `${show(value.mean)}${value.n < arm.n ? ` (n=${value.n})` : ''}`;
}

export function tokensText(arm: ArmReport): string {
  return meanText(arm.promptTokens, arm, (prompt) => rounded(prompt + (arm.completionTokens.mean ?? 0)));
}
