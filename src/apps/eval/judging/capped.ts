import type { Model } from '../../../core/model.js';
import type { RunUsage } from '../../../core/result.js';
import { allowance, requirePrices } from '../../../run/effects/budget.js';
import type { Settings } from '../../../settings/settings.js';

export type JudgeUsage = Pick<RunUsage, 'calls' | 'promptTokens' | 'completionTokens' | 'costUsd'>;

/** The model, held to the settings' caps for this sitting. `usage` is kept up to date. */
export function capped(model: Model, caps: Settings, usage: JudgeUsage): Model {
  requirePrices(caps, [model]);
  const began = Date.now();
  return {
    ...model,
    async complete(request, options) {
      const sitting = { usage, durationMs: Date.now() - began };
      const promptTokens = await model.count(request.messages);
      const { maxTokens, exceeded } = allowance(caps, sitting, model, promptTokens, request.maxTokens);
      const reply = await model.complete({ ...request, maxTokens }, options);
      const cost = reply.usage.costUsd;
      usage.calls++;
      usage.promptTokens += reply.usage.promptTokens;
      usage.completionTokens += reply.usage.completionTokens;
      usage.costUsd = usage.costUsd === null || cost === null ? null : usage.costUsd + cost;
      if (exceeded && reply.finish === 'length') throw exceeded;
      return reply;
    },
  };
}
