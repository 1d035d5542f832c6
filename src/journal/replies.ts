import type { RecordedReply } from '../core/events.js';
import type { Reply } from '../core/model.js';
import type { Blobs } from '../core/snapshot.js';
import { packTokens, unpackTokens } from './tokens.js';

export async function putReply(blobs: Blobs, reply: Reply): Promise<RecordedReply> {
  return { ...reply, tokens: reply.tokens && (await blobs.put(packTokens(reply.tokens))) };
}

export async function getReply(blobs: Blobs, reply: RecordedReply): Promise<Reply> {
  return { ...reply, tokens: reply.tokens === null ? null : unpackTokens(await blobs.get(reply.tokens)) };
}
