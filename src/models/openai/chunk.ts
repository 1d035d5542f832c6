import { SurefootError } from '../../core/error.js';
import type { Piece } from '../served/collect.js';
import type { Entry } from '../served/tokens.js';

interface Delta {
  content?: string | { type?: string; text?: string }[] | null;
  refusal?: string | null;
  reasoning?: string | null;
  reasoning_content?: string | null;
}

export interface Chunk {
  endOfStream?: boolean;
  choices?: {
    delta?: Delta | null;
    /** In place of `delta`, from a server that does not stream. */
    message?: Delta | null;
    logprobs?: { content?: Entry[] | null } | null;
    finish_reason?: string | null;
  }[];
  usage?: {
    prompt_tokens?: number;
    completion_tokens?: number;
    prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
    cost?: number;
  } | null;
}

const finishes: Record<string, Piece['finish']> = { length: 'length', content_filter: 'refused' };

export function readChunk({ choices, usage, endOfStream }: Chunk): Piece {
  const choice = choices?.[0];
  const { content, refusal, reasoning, reasoning_content } = choice?.delta ?? choice?.message ?? {};
  const reason = choice?.finish_reason;
  if (reason === 'error' || reason === 'abort') {
    throw new SurefootError('transient', `The server ended its reply with "${reason}".`);
  }
  const text = Array.isArray(content)
    ? content.map((part) => (part.type === 'text' ? part.text : '')).join('')
    : content;
  return {
    text: text || refusal || '',
    reasoning: reasoning_content || reasoning || '',
    entries: choice?.logprobs?.content ?? [],
    finish: refusal ? 'refused' : finishes[reason ?? ''],
    closed: Boolean(endOfStream || reason || (choice?.message && !choice.delta)),
    counts: {
      prompt: usage?.prompt_tokens,
      completion: usage?.completion_tokens,
      cacheRead: usage?.prompt_tokens_details?.cached_tokens,
      cacheWrite: usage?.prompt_tokens_details?.cache_write_tokens,
      costUsd: usage?.cost,
    },
  };
}
