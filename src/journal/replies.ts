import type { RecordedReply } from '../core/events.js';
import type { Hash } from '../core/hash.js';
import type { Reply, Token } from '../core/model.js';
import type { Blobs } from '../core/snapshot.js';
import { packTokens, unpackTokens } from './tokens.js';

export async function putReply(blobs: Blobs, { callTokens, ...reply }: Reply): Promise<RecordedReply> {
  const put = (tokens: Token[]): Promise<Hash> => blobs.put(packTokens(tokens));
  const tokens = reply.tokens && (await put(reply.tokens));
  return { ...reply, tokens, ...(callTokens && { callTokens: await byCall(callTokens, put) }) };
}

export async function getReply(blobs: Blobs, { callTokens, ...reply }: RecordedReply): Promise<Reply> {
  const get = async (hash: Hash): Promise<Token[]> => unpackTokens(await blobs.get(hash));
  const tokens = reply.tokens === null ? null : await get(reply.tokens);
  return { ...reply, tokens, ...(callTokens && { callTokens: await byCall(callTokens, get) }) };
}

async function byCall<A, B>(calls: Record<string, A>, change: (value: A) => Promise<B>): Promise<Record<string, B>> {
  return Object.fromEntries(await Promise.all(Object.entries(calls).map(async ([id, one]) => [id, await change(one)])));
}
