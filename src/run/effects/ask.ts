import type { Effects } from '../../core/effects.js';
import { isError, SurefootError } from '../../core/error.js';
import { hashValue, seedFor } from '../../core/hash.js';
import type { Model, ModelRequest, Reply } from '../../core/model.js';
import { putJson } from '../../journal/json.js';
import { getReply, putReply } from '../../journal/replies.js';
import { imagesIn } from '../../models/parts.js';
import { withRetries } from '../../models/retry.js';
import type { Settings } from '../../settings/settings.js';
import { allowance } from './budget.js';
import type { Recorder } from './recorder.js';

const leastRoomToThink = 8192;
/** For a prefill and the server's own template. */
const margin = 48;

/** The effect that calls a model: recorded, budgeted, retried and streamed, each in this one place. */
export function createAsk(modelFor: (role: string) => Model, recorder: Recorder, settings: Settings): Effects['ask'] {
  const { blobs, emit } = recorder;
  /** The limit that a model needed the last time that its thinking used one up. */
  const roomToThink = new Map<Model, number>();
  return async (key, speaker, unseeded, { signal = new AbortController().signal, enough }) => {
    const model = modelFor(speaker.id);
    const { profile } = model;
    const { spec } = profile;
    const request = { ...unseeded, seed: seedFor(settings.seed, key) };
    // A reply that ended by itself stands whatever the limit, which a server may have corrected since the start.
    const [anyLimit, thisLimit] = [hashValue([spec, { ...request, maxTokens: 0 }]), hashValue([spec, request])];
    const earlier = recorder.recorded('ask', anyLimit) ?? recorder.recorded('ask', thisLimit);
    if (earlier) {
      for (const feature of earlier.result.lacks ?? []) profile[feature] = false;
      return getReply(blobs, earlier.result);
    }

    signal.throwIfAborted();
    const promptTokens = await model.count(request.messages, request.tools);
    const longest = Math.min(profile.longestReply ?? 0, profile.window - promptTokens - margin);
    const who = { key, role: speaker.title, model: spec };
    for (;;) {
      const wanted = Math.max(request.maxTokens, Math.min(roomToThink.get(model) ?? 0, longest));
      const { maxTokens, exceeded } = allowance(settings, recorder.summary(), model, promptTokens, wanted);
      const sent = { ...request, maxTokens };
      await emit({ type: 'ask.started', ...who });
      const began = Date.now();
      const reply = await withRetries(
        () => model.complete(sent, { signal, enough, onText: (text) => recorder.stream(key, text) }),
        { signal, onRetry: (message, waitMs) => emit({ type: 'ask.retried', key, message, waitMs }) },
      ).catch((error: unknown) => {
        if (isError(error, 'overflow')) narrowWindow(model, error.window, promptTokens + maxTokens);
        throw error;
      });

      const cut = reply.finish === 'length';
      const spent = cut && isSpentOnThinking(reply);
      const again = spent && wanted < Math.min(longest, profile.longestReply ?? 0);
      const stop = cut ? (exceeded ?? (spent && !again && isEmpty(reply) ? onlyThought(spec, maxTokens) : null)) : null;
      const lacks = featuresOf(request).filter((feature) => !profile[feature]);
      const result = { ...(await putReply(blobs, reply)), ...(lacks.length > 0 && { lacks }) };
      await emit({
        type: 'ask',
        ...who,
        // A reply that is not used is paid for, but must not answer the request when the run is resumed.
        request: stop || again ? hashValue([spec, sent, 'unused']) : cut ? thisLimit : anyLimit,
        temperature: request.temperature,
        messages: await putJson(blobs, request.messages),
        result,
        ms: Date.now() - began,
      });
      if (stop) throw stop;
      // Read back, so that a live run and a resumed one see the same rounded probabilities.
      if (!again) return getReply(blobs, result);
      const more = Math.min(Math.max(wanted * 4, leastRoomToThink), longest);
      roomToThink.set(model, more);
      await emit({
        type: 'notice',
        key,
        message: `${spec} spent its reply on thinking, so it now gets ${more} tokens.`,
      });
    }
  };
}

function featuresOf({ tools, messages }: ModelRequest): ('tools' | 'images')[] {
  const shown = messages.some((message) => imagesIn(message).length > 0);
  return [...(tools?.length ? (['tools'] as const) : []), ...(shown ? (['images'] as const) : [])];
}

function isEmpty({ text, parts }: Reply): boolean {
  return text.trim() === '' && !parts?.some(({ type }) => type === 'tool-call');
}

/** Some servers count no thinking and show none, and then an empty reply that was cut off is its only sign. */
function isSpentOnThinking(reply: Reply): boolean {
  const { completionTokens, thinkingTokens = 0 } = reply.usage;
  return thinkingTokens * 2 > completionTokens || isEmpty(reply);
}

function onlyThought(spec: string, maxTokens: number): SurefootError {
  return new SurefootError(
    'provider',
    `${spec} spent all of its ${maxTokens} tokens on thinking, and gave no answer.`,
    {
      hint: 'Use --reasoning low or off, or a larger window or outputLimit.',
    },
  );
}

/** The server refused a size that we thought would fit, so either its window is smaller or our count is low. */
function narrowWindow({ profile }: Model, named: number | undefined, refused: number): void {
  profile.window =
    named !== undefined && named < profile.window ? named : Math.floor(Math.min(profile.window, refused) * 0.7);
}
