import { SurefootError } from '../../core/error.js';
import { parseLayer } from '../../settings/schema.js';
import type { ModelSettings, SettingsInput } from '../../settings/settings.js';
import { fromCaller } from '../../settings/sources.js';

/** As typed. The rest are the worker's own settings. */
export interface WorkerFlags extends SettingsInput {
  host?: string;
  port?: string;
  concurrency?: string;
  stallTime?: string;
  maxStalls?: string;
  offer?: string[];
  rate?: string[];
}

interface WorkerSetup {
  address: string;
  port: number;
  concurrency: number;
  stallMs: number;
  maxStalls: number;
  offered: ModelSettings[];
  rates: Record<string, number>;
  given: SettingsInput;
}

export function parseWorkerFlags(flags: WorkerFlags, cwd: string): WorkerSetup {
  const { host = '127.0.0.1', port = '9464', concurrency = '1', stallTime = '30s', maxStalls = '3', ...more } = flags;
  const { offer = [], rate = [], ...given } = more;
  const { maxTime: stallMs = 0 } = parseLayer({ maxTime: stallTime }, () => '--stall-time');
  if (stallMs < 1_000) throw new SurefootError('usage', '--stall-time must be at least 1s.');
  return {
    address: host,
    port: whole('--port', port, 0, 65_535),
    concurrency: whole('--concurrency', concurrency, 1, 1_000),
    stallMs,
    maxStalls: whole('--max-stalls', maxStalls, 1, 1_000),
    offered: offer.map((pair) => {
      const [, model, baseUrl] = /^([^=]*)(?:=(.*))?$/s.exec(pair) ?? [];
      return fromCaller({ model, baseUrl }, cwd);
    }),
    rates: Object.fromEntries(rate.map(parseRate)),
    given,
  };
}

function parseRate(pair: string): [string, number] {
  const [, provider, count = ''] = /^(local|openai|ollama|anthropic)=(.*)$/.exec(pair) ?? [];
  if (provider) return [provider, whole('--rate', count, 1, 60_000)];
  throw new SurefootError('usage', `"${pair}" does not give a provider and its calls a minute.`, {
    hint: 'Write it as in: --rate openai=500',
  });
}

function whole(flag: string, text: string, least: number, most: number): number {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new SurefootError('usage', `${flag} must be a whole number from ${least} to ${most}, not "${text}".`);
}
