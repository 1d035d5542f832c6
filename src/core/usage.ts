import type { Usage } from './model.js';
import type { RunUsage } from './result.js';

export function noUsage(): RunUsage {
  return { calls: 0, promptTokens: 0, completionTokens: 0, cachedTokens: 0, costUsd: 0, estimated: false };
}

export function addCall(total: RunUsage, call: Usage): RunUsage {
  return {
    calls: total.calls + 1,
    promptTokens: total.promptTokens + call.promptTokens,
    completionTokens: total.completionTokens + call.completionTokens,
    cachedTokens: total.cachedTokens + call.cachedTokens,
    costUsd: total.costUsd === null || call.costUsd === null ? null : total.costUsd + call.costUsd,
    estimated: total.estimated || call.estimated,
  };
}
