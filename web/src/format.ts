import prettyMs from 'pretty-ms';
import type { RunUsage } from '../../src/core/result.js';

const whole = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });
const short = new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 });

export const number = (value: number): string => whole.format(value);
export const compact = (value: number): string => short.format(value).toLowerCase();
export const plural = (count: number, noun: string): string => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
export const sentence = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
export const tokensOf = (usage: Pick<RunUsage, 'promptTokens' | 'completionTokens'>): number =>
  usage.promptTokens + usage.completionTokens;

export function duration(ms: number): string {
  return ms < 1000 ? `${(ms / 1000).toFixed(1)}s` : prettyMs(ms, { secondsDecimalDigits: ms < 10_000 ? 1 : 0 });
}

/** Rounding never makes a share that is neither none nor all look like either. */
export function percent(share: number): string {
  if (share > 0 && share < 0.01) return '<1%';
  return share > 0.99 && share < 1 ? '>99%' : `${Math.round(share * 100)}%`;
}

export function cost(costUsd: number | null, estimated = false): string {
  if (costUsd === null) return 'unknown';
  if (costUsd === 0) return '$0';
  return `${estimated ? '≈' : ''}$${costUsd < 0.1 ? Number(costUsd.toPrecision(2)) : costUsd.toFixed(2)}`;
}

export function ago(iso: string): string {
  const ms = Date.now() - Date.parse(iso);
  if (ms < 60_000) return 'just now';
  if (ms < 7 * 86_400_000) return `${prettyMs(ms, { compact: true })} ago`;
  return new Date(iso).toLocaleDateString('en-GB', { day: 'numeric', month: 'short', year: 'numeric' });
}

/** `local:org/Name` and `local:/path/Name.gguf` are known by their last part. */
export const modelName = (spec: string): string => spec.replace(/^\w+:/, '').split('/').at(-1) ?? spec;

/** A requirement's first paragraph, on one line. */
export function headline(requirement: string): string {
  const [first = ''] = requirement
    .trim()
    .slice(0, 600)
    .split(/\n\s*\n/);
  return first.replace(/^#+ /, '').replace(/\s+/g, ' ');
}

/** A project is known by its folder's last part. */
export const nameOf = (folder: string): string => folder.split('/').at(-1) || folder;

/** A threshold or an uncertainty, which may be very small. */
export const exact = (value: number): string => String(Number(value.toPrecision(4)));
