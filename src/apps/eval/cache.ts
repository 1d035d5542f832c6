import type { Recorded, RecordedReply } from '../../core/events.js';
import { hashValue } from '../../core/hash.js';
import type { CallOptions, Model, ModelRequest, Reply } from '../../core/model.js';
import { getReply, putReply } from '../../journal/replies.js';
import type { Store } from '../../journal/store.js';
import type { ModelChoice } from '../../models/open.js';

const kind = 'reply';

/** Wraps a model so that a request is paid for once. The server and the reasoning tell apart models of one name. */
export function withReplyCache(model: Model, { baseUrl, profile }: ModelChoice, { records, blobs }: Store): Model {
  const server = profile?.reasoning ? [baseUrl, profile.reasoning] : baseUrl;
  const inFlight = new Map<string, Promise<unknown>>();

  async function answer(key: string, request: ModelRequest, options: CallOptions): Promise<Reply> {
    // A reply that ended by itself answers any limit that it fits. One that was cut off answers only its own.
    const cutKey = `${key}:${request.maxTokens}`;
    const whole = await records.get<RecordedReply>(kind, key);
    const kept = whole && serves(whole, request, options) ? whole : await records.get<RecordedReply>(kind, cutKey);
    if (kept) {
      options.onText?.(kept.text);
      // The journal records a reply as it is, so the mark outlives a resume and reaches other machines.
      const marked = { ...kept, fromCache: true };
      return getReply(blobs, marked);
    }
    const reply = await model.complete(request, options);

    await records.put(kind, reply.finish === 'length' ? cutKey : key, await putReply(blobs, reply));
    return reply;
  }

  return {
    ...model,
    async complete(request, options = {}) {
      // Greedy decoding draws no random number.
      const seed = request.temperature === 0 ? 0 : request.seed;
      const key = hashValue([model.profile.spec, server, { ...request, seed, maxTokens: 0 }, Boolean(options.enough)]);
      // Arms that run side by side ask the same thing at the same moment; the second waits for the first.
      const turn = (inFlight.get(key) ?? Promise.resolve()).then(() => answer(key, request, options));
      const settled = turn.catch(() => undefined);
      inFlight.set(key, settled);
      try {
        return await turn;
      } finally {
        if (inFlight.get(key) === settled) inFlight.delete(key);
      }
    },
  };
}

function serves({ usage, finish, text }: RecordedReply, request: ModelRequest, { enough }: CallOptions): boolean {
  return usage.completionTokens <= request.maxTokens && (finish !== 'early' || enough?.(text) === true);
}

export function cachedCalls(events: Recorded[]): number {
  return events.filter((event) => event.type === 'ask' && 'fromCache' in event.result).length;
}
