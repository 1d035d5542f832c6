import { isError, SurefootError } from '../../core/error.js';
import { hashValue } from '../../core/hash.js';
import {
  type CallOptions,
  type Message,
  type MessagePart,
  type Model,
  type ModelProfile,
  type ModelRequest,
  noteCalls,
  partsOf,
  type Reply,
  type ToolSpec,
  textOf,
  type Usage,
} from '../../core/model.js';
import { fitted, imagesIn, partsIn, withCalls } from '../parts.js';
import { callsLeftIn, readCalls } from '../written-calls.js';
import { type Collected, collect } from './collect.js';
import type { Endpoint, ServedOptions } from './endpoint.js';
import { estimatePrompt, estimateTokens } from './estimate.js';
import { complaintOf } from './failure.js';
import { type Tariff, tariffAt } from './profile.js';
import { type Call, failureOf, patienceFor, streamPieces } from './stream.js';

/** Tells whether an optional part is still to be sent. Ask it only of parts that would be. */
export type Uses = (part: string) => boolean;

/** What is particular to one provider. */
interface Backend {
  endpoint: Endpoint;
  profile: ModelProfile;
  tariff: Tariff;
  /** The parts of a request that a server may refuse, each with the words by which it does. The first to match goes. */
  optional: Record<string, RegExp>;
  prepare(request: ModelRequest, uses: Uses): Call;
  countExactly?(prompt: Pick<ModelRequest, 'messages' | 'tools'>, signal?: AbortSignal): Promise<number | undefined>;
}

const optionalEverywhere: Record<string, RegExp> = {
  images: /image|vision|multi-?modal|content.{0,20}must be a string/i,
  system:
    /\bsystem\b.{0,40}(role|message|prompt|instruction|support)|(role|support).{0,60}\bsystem\b|developer instruction|must alternate/i,
  tools: /\btool|function.?call|\bfunctions\b/i,
};
const notices: Record<string, string> = {
  tools: 'takes no tools, so it works in plain text',
  images: 'takes no images, so it works without them',
  reasoning: 'refused the setting "reasoning", so its own default holds',
};
const aboutOutput = /max_?(completion_|output_?)?tokens|completion tokens/i;
const outputCap = /(?:at most|equal to|<=| >|\[1,|maximum(?: value| allowed)?(?: is| of)?)[ `]*(\d+)/i;
const aboutReceipts =
  /signature|encrypted.content|thinking.{0,40}block|reasoning_(content|details)|(type|property) .reasoning./i;
/** The server could not read the call that its model wrote. */
const unreadableCall = /failed to call a function|tool call validation|pars(e|ing) (tool|input)/i;
/** For a server that ignores the output limit. No honest reply comes near it. */
const mostChars = (maxTokens: number): number => Math.max(200_000, maxTokens * 16);

export function servedModel(backend: Backend, { price, onProgress }: ServedOptions): Model {
  const { endpoint, profile } = backend;
  const tariff = price ? tariffAt(price) : backend.tariff;
  const optional = Object.entries({ ...backend.optional, ...optionalEverywhere });
  const refused = new Set<string>();
  /** Signed thinking is refused once what came before it has changed, as it does when a history is compacted. */
  const staleThoughts = new Set<string>();
  let knownCap = Number.POSITIVE_INFINITY;
  let endingsWithoutReason = 0;

  async function count(messages: Message[], tools?: ToolSpec[], signal?: AbortSignal): Promise<number> {
    const prompt = fitted({ messages, tools }, profile);
    return (await backend.countExactly?.(prompt, signal)) ?? estimatePrompt(prompt.messages, prompt.tools);
  }

  /** The request without what this server is known to refuse. */
  function accepted(asked: ModelRequest, uses: Uses): ModelRequest {
    const request = fitted(asked, profile);
    const fresh = (part: MessagePart): boolean => part.type !== 'thinking' || !staleThoughts.has(hashValue(part));
    let messages = request.messages.map((message) => ({ ...message, content: partsOf(message).filter(fresh) }));
    if (request.tools) uses('tools');
    if (messages.some((message) => imagesIn(message).length > 0)) uses('images');
    const [first, second, ...rest] = messages;
    if (first?.role === 'system' && second && !uses('system')) {
      messages = [{ ...second, content: [{ type: 'text', text: textOf(first) }, ...second.content] }, ...rest];
    }
    const prefill = profile.prefill && request.prefill && uses('prefill') ? request.prefill : '';
    return { ...request, messages, prefill, maxTokens: Math.min(request.maxTokens, knownCap) };
  }

  /** True if the complaint taught something that makes the request worth sending again. */
  function learn(complaint: string, request: ModelRequest, sent: Set<string>): boolean {
    const cap = aboutOutput.test(complaint) ? Number(outputCap.exec(complaint)?.[1]) : 0;
    if (cap > 0 && cap < request.maxTokens) {
      knownCap = cap;
      Object.assign(profile, { outputLimit: Math.min(profile.outputLimit, cap), longestReply: cap });
      return true;
    }
    const thoughts = request.messages.flatMap((message) => partsIn(message, 'thinking'));
    if (thoughts.length > 0 && aboutReceipts.test(complaint)) {
      for (const thought of thoughts) staleThoughts.add(hashValue(thought));
      return true;
    }
    const [part] = optional.find(([name, words]) => sent.has(name) && words.test(complaint)) ?? [];
    if (part === undefined) return false;
    if (notices[part] && !refused.has(part))
      onProgress?.({ type: 'notice', message: `${profile.spec} ${notices[part]}.` });
    refused.add(part);
    for (const feature of ['logprobs', 'prefill', 'tools', 'images'] as const)
      profile[feature] &&= !refused.has(feature);
    return true;
  }

  async function complete(asked: ModelRequest, options: CallOptions = {}): Promise<Reply> {
    const { signal } = options;
    signal?.throwIfAborted();
    const sent = new Set<string>();
    const uses: Uses = (part) => !refused.has(part) && Boolean(sent.add(part));
    const request = accepted(asked, uses);
    const patience = patienceFor(endpoint, profile.spec, request.tools !== undefined);
    const pieces = streamPieces(endpoint, backend.prepare(request, uses), patience, signal);
    let collected: Collected;
    try {
      collected = await collect(pieces, request.prefill ?? '', { ...options, mostChars: mostChars(request.maxTokens) });
    } catch (error) {
      if (isError(error, 'overflow') && error.window && error.window < profile.window) {
        profile.window = error.window;
        profile.outputLimit = Math.min(profile.outputLimit, Math.ceil(error.window / 2));
      }
      const failure = failureOf(error);
      const complaint = failure === undefined || isError(error, 'overflow') ? '' : complaintOf(failure);
      // This ends, because each lesson takes something out of the request for good.
      if (request.tools && unreadableCall.test(complaint)) {
        noteCalls(profile, false);
        return complete({ ...asked, seed: (asked.seed + 1) % 2 ** 31 }, options);
      }
      if (complaint !== '' && learn(complaint, request, sent)) return complete(asked, options);
      throw error;
    }
    endingsWithoutReason = collected.finish === undefined ? endingsWithoutReason + 1 : 0;
    if (endingsWithoutReason === 1 || (endingsWithoutReason > 0 && collected.generated === '')) {
      throw new SurefootError('transient', `${endpoint.label} broke off its reply.`);
    }
    // Some servers never give a reason. Their replies count as cut short, so that nothing unfinished is used.
    const { text, finish = 'length', tokens } = collected;
    const reply = { text, finish, tokens, usage: await usageOf(collected, request, signal) };
    return request.tools ? withParts(reply, collected, request.tools, request.messages.length) : reply;
  }

  async function usageOf(collected: Collected, request: ModelRequest, signal?: AbortSignal): Promise<Usage> {
    const { counts, generated, thinking, entryCount } = collected;
    // Some servers fill in zeros where they did not count.
    const estimated = !counts.prompt || counts.completion === undefined || (!counts.completion && generated !== '');
    const prompt =
      counts.prompt || (await count(request.messages, request.tools, signal)) + estimateTokens(request.prefill ?? '');
    const completion = counts.completion || entryCount || Math.min(estimateTokens(generated), request.maxTokens);
    const thinkingTokens = counts.thinking || Math.round((completion * thinking.length) / generated.length);
    return {
      promptTokens: prompt,
      completionTokens: completion,
      ...(thinkingTokens > 0 && { thinkingTokens }),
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

function withParts(reply: Reply, { parts, measured }: Collected, tools: ToolSpec[], turn: number): Reply {
  const { text, tokens, finish } = reply;
  const calls = partsIn({ content: parts }, 'tool-call');
  if (finish === 'stop') for (const call of calls) call.arguments ||= '{}';
  // A server without a parser for this model hands its calls on as text.
  const at = calls.length === 0 ? callsLeftIn(text) : -1;
  if (at < 0) return { ...reply, ...withCalls(parts, measured, turn) };
  const called = withCalls([...parts, ...readCalls(text.slice(at), tools)], { text, tokens: tokens ?? [] }, turn);
  return { ...reply, text: text.slice(0, at), tokens: tokens?.filter(({ end }) => end <= at) ?? null, ...called };
}
