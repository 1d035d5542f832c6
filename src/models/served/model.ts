import { isError, SurefootError } from '../../core/error.js';
import type { CallOptions, Message, Model, ModelProfile, ModelRequest, Reply, Usage } from '../../core/model.js';
import { type Collected, collect } from './collect.js';
import type { Endpoint } from './endpoint.js';
import { estimatePrompt, estimateTokens } from './estimate.js';
import { complaintOf } from './failure.js';
import type { Tariff } from './profile.js';
import { type Call, failureOf, patienceFor, streamPieces } from './stream.js';

/** What is particular to one provider. */
interface Backend {
  endpoint: Endpoint;
  profile: ModelProfile;
  tariff: Tariff;
  /** The parts of a request that a server may refuse, each with the words by which it does. */
  optional: Record<string, RegExp>;
  /** `uses` tells whether an optional part is still to be sent. Ask it only of parts that would be. */
  prepare(request: ModelRequest, uses: (part: string) => boolean): Call;
  countExactly?(messages: Message[], signal?: AbortSignal): Promise<number | undefined>;
}

const outputCap = /supports at most (\d+) completion tokens|max_tokens: \d+ > (\d+)/;
/** For a server that ignores the output limit. No honest reply comes near it. */
const mostChars = (maxTokens: number): number => Math.max(200_000, maxTokens * 16);

export function servedModel(backend: Backend): Model {
  const { endpoint, profile, tariff } = backend;
  const refused = new Set<string>();
  let knownCap = Number.POSITIVE_INFINITY;
  let endingsWithoutReason = 0;

  const count = async (messages: Message[], signal?: AbortSignal): Promise<number> =>
    (await backend.countExactly?.(messages, signal)) ?? estimatePrompt(messages);

  /** True if the refusal taught something that makes the request worth sending again. */
  function learn(error: unknown, sent: Set<string>, maxTokens: number): boolean {
    if (isError(error, 'overflow') && error.window && error.window < profile.window) {
      profile.window = error.window;
      profile.outputLimit = Math.min(profile.outputLimit, Math.ceil(error.window / 2));
    }
    const failure = failureOf(error);
    if (failure === undefined || isError(error, 'overflow')) return false;
    const complaint = complaintOf(failure);
    const cap = Number(outputCap.exec(complaint)?.slice(1).find(Boolean));
    if (cap > 0 && cap < maxTokens) {
      knownCap = cap;
      profile.outputLimit = Math.min(profile.outputLimit, cap);
      return true;
    }
    const parts = [...sent].filter((part) => backend.optional[part]?.test(complaint));
    for (const part of parts) refused.add(part);
    if (refused.has('logprobs')) profile.logprobs = false;
    if (refused.has('prefill')) profile.prefill = false;
    return parts.length > 0;
  }

  async function complete(request: ModelRequest, options: CallOptions = {}): Promise<Reply> {
    const { signal } = options;
    signal?.throwIfAborted();
    const sent = new Set<string>();
    const uses = (part: string): boolean => !refused.has(part) && Boolean(sent.add(part));
    const prefill = profile.prefill && request.prefill && uses('prefill') ? request.prefill : '';
    const maxTokens = Math.min(request.maxTokens, knownCap);
    const call = backend.prepare({ ...request, prefill, maxTokens }, uses);
    const pieces = streamPieces(endpoint, call, patienceFor(endpoint), signal);
    let collected: Collected;
    try {
      collected = await collect(pieces, prefill, { ...options, mostChars: mostChars(maxTokens) });
    } catch (error) {
      // This ends, because each lesson takes something out of the request for good.
      if (learn(error, sent, maxTokens)) return complete(request, options);
      throw error;
    }
    endingsWithoutReason = collected.finish === undefined ? endingsWithoutReason + 1 : 0;
    if (endingsWithoutReason === 1 || (endingsWithoutReason > 0 && collected.generated === '')) {
      throw new SurefootError('transient', `${endpoint.label} broke off its reply.`);
    }
    // Some servers never give a reason. Their replies count as cut short, so that nothing unfinished is used.
    const { text, finish = 'length', tokens } = collected;
    return { text, finish, tokens, usage: await usageOf(collected, { ...request, prefill, maxTokens }, signal) };
  }

  async function usageOf(collected: Collected, request: ModelRequest, signal?: AbortSignal): Promise<Usage> {
    const { counts, generated, entryCount } = collected;
    // Some servers fill in zeros where they did not count.
    const estimated = !counts.prompt || counts.completion === undefined || (!counts.completion && generated !== '');
    const prompt = counts.prompt || (await count(request.messages, signal)) + estimateTokens(request.prefill ?? '');
    const completion = counts.completion || entryCount || Math.min(estimateTokens(generated), request.maxTokens);
    return {
      promptTokens: prompt,
      completionTokens: completion,
      cachedTokens: counts.cacheRead ?? 0,
      estimated,
      costUsd: counts.costUsd ?? tariff({ ...counts, prompt, completion }),
    };
  }

  return {
    profile,
    count,
    complete,
    price(prompt, completion) {
      // Writing a prompt to the cache can cost more than reading it plainly.
      const plain = tariff({ prompt, completion });
      return plain === null ? null : Math.max(plain, tariff({ prompt, completion, cacheWrite: prompt }) ?? 0);
    },
    close: async () => {},
  };
}
