import type { Effects } from '../../core/effects.js';
import { isError } from '../../core/error.js';
import { hashValue, seedFor } from '../../core/hash.js';
import type { Model } from '../../core/model.js';
import { putJson } from '../../journal/json.js';
import { getReply, putReply } from '../../journal/replies.js';
import { withRetries } from '../../models/retry.js';
import type { Settings } from '../../settings/settings.js';
import { allowance } from './budget.js';
import type { Recorder } from './recorder.js';

/** The effect that calls a model: recorded, budgeted, retried and streamed, each in this one place. */
export function createAsk(modelFor: (role: string) => Model, recorder: Recorder, settings: Settings): Effects['ask'] {
  const { blobs, emit } = recorder;
  return async (key, speaker, unseeded, { signal = new AbortController().signal, enough }) => {
    const model = modelFor(speaker.id);
    const { spec } = model.profile;
    const request = { ...unseeded, seed: seedFor(settings.seed, key) };
    // A reply that ended by itself stands whatever the limit, which a server may have corrected since the start.
    const [anyLimit, thisLimit] = [hashValue([spec, { ...request, maxTokens: 0 }]), hashValue([spec, request])];
    const earlier = recorder.recorded('ask', anyLimit) ?? recorder.recorded('ask', thisLimit);
    if (earlier) return getReply(blobs, earlier.result);

    signal.throwIfAborted();
    const promptTokens = await model.count(request.messages);
    const { maxTokens, exceeded } = allowance(settings, recorder.summary(), model, promptTokens, request.maxTokens);
    const sent = { ...request, maxTokens };
    const who = { key, role: speaker.title, model: spec };
    await emit({ type: 'ask.started', ...who });
    const began = Date.now();
    const reply = await withRetries(
      () => model.complete(sent, { signal, enough, onText: (text) => recorder.stream(key, text) }),
      { signal, onRetry: (message, waitMs) => emit({ type: 'ask.retried', key, message, waitMs }) },
    ).catch((error: unknown) => {
      if (isError(error, 'overflow')) narrowWindow(model, error.window, promptTokens + maxTokens);
      throw error;
    });

    // A reply that a cap cut off is paid for, but must not answer the full request once the cap is raised.
    const cutByCap = reply.finish === 'length' ? exceeded : null;
    const result = await putReply(blobs, reply);
    await emit({
      type: 'ask',
      ...who,
      request: reply.finish !== 'length' ? anyLimit : cutByCap ? hashValue([spec, sent]) : thisLimit,
      temperature: request.temperature,
      messages: await putJson(blobs, request.messages),
      result,
      ms: Date.now() - began,
    });
    if (cutByCap) throw cutByCap;
    // Read back, so that a live run and a resumed one see the same rounded probabilities.
    return getReply(blobs, result);
  };
}

/** The server refused a size that we thought would fit, so either its window is smaller or our count is low. */
function narrowWindow({ profile }: Model, named: number | undefined, refused: number): void {
  profile.window =
    named !== undefined && named < profile.window ? named : Math.floor(Math.min(profile.window, refused) * 0.7);
}
