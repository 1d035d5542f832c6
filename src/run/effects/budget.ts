import { SurefootError } from '../../core/error.js';
import type { Model } from '../../core/model.js';
import type { RunUsage } from '../../core/result.js';
import type { Settings } from '../../settings/settings.js';

type Caps = Pick<Settings, 'maxCost' | 'maxTokens' | 'maxTimeMs'>;

interface Spent {
  usage: Pick<RunUsage, 'promptTokens' | 'completionTokens' | 'costUsd'>;
  durationMs: number;
}

/** A call that could not write this much is not worth its prompt. */
const leastReply = 64;

/** How long a reply the caps still allow. */
interface Allowance {
  maxTokens: number;
  /** The stop to make if a reply is cut off by this allowance. */
  exceeded: SurefootError | null;
}

/** The one place where caps are checked. It runs before each call, and no call it allows can pass a cap. */
export function allowance(caps: Caps, run: Spent, model: Model, promptTokens: number, wanted: number): Allowance {
  if (caps.maxTimeMs !== undefined && run.durationMs >= caps.maxTimeMs) throw outOfTime(caps.maxTimeMs);
  const limits: Allowance[] = [{ maxTokens: wanted, exceeded: null }];
  if (caps.maxTokens !== undefined) {
    const used = run.usage.promptTokens + run.usage.completionTokens;
    const exceeded = capReached(`${caps.maxTokens} tokens (${used} used)`, '--max-tokens');
    limits.push({ maxTokens: caps.maxTokens - used - promptTokens, exceeded });
  }
  if (caps.maxCost !== undefined) {
    const spent = run.usage.costUsd ?? 0;
    const forPrompt = model.price(promptTokens, 0) ?? 0;
    const perToken = ((model.price(promptTokens, wanted) ?? 0) - forPrompt) / wanted;
    const exceeded = capReached(`$${caps.maxCost} ($${spent.toFixed(4)} spent)`, '--max-cost');
    if (perToken > 0) limits.push({ maxTokens: Math.floor((caps.maxCost - spent - forPrompt) / perToken), exceeded });
  }
  const tightest = limits.reduce((least, limit) => (limit.maxTokens < least.maxTokens ? limit : least));
  if (tightest.exceeded && tightest.maxTokens < leastReply) throw tightest.exceeded;
  return tightest;
}

/** Ends work that is in flight when the time is up. */
export async function withinTime<T>(
  caps: Caps,
  run: Spent,
  outer: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const { maxTimeMs } = caps;
  if (maxTimeMs === undefined) return work(outer);
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(outOfTime(maxTimeMs)), Math.max(0, maxTimeMs - run.durationMs));
  try {
    return await work(AbortSignal.any([outer, deadline.signal]));
  } catch (error) {
    throw deadline.signal.aborted ? deadline.signal.reason : error;
  } finally {
    clearTimeout(timer);
  }
}

function outOfTime(maxTimeMs: number): SurefootError {
  return new SurefootError('budget', `The run has reached its cap of ${maxTimeMs / 1000} s.`, {
    hint: 'Resume it with a higher --max-time.',
  });
}

function capReached(cap: string, flag: string): SurefootError {
  return new SurefootError('budget', `The next reply does not fit under the cap of ${cap}.`, {
    hint: `Resume the run with a higher ${flag}.`,
  });
}

export function requirePrices(caps: Caps & Pick<Settings, 'imageModel'>, models: Model[]): void {
  const unpriced = models.find((model) => model.price(1, 1) === null)?.profile.spec ?? caps.imageModel;
  if (caps.maxCost === undefined || !unpriced) return;
  throw new SurefootError('usage', `The price of ${unpriced} is unknown, so a cost cap cannot be held.`, {
    hint: 'Give it with --price IN,OUT, in dollars a million tokens, or cap the run with --max-tokens instead.',
  });
}
