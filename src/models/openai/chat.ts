import OpenAI from 'openai';
import { Stream } from 'openai/streaming';
import { finishFor, type Piece } from '../served/collect.js';
import type { Transport } from '../served/stream.js';

type Choice = OpenAI.ChatCompletionChunk.Choice;

/** What compatible servers add to OpenAI's shape. */
type Delta = Omit<Choice['delta'], 'content'> & {
  content?: string | { type?: string; text?: string }[] | null;
  reasoning?: string | null;
  reasoning_content?: string | null;
};

interface Chunk {
  object?: string;
  error?: unknown;
  /** `message` stands in place of `delta` where the server does not stream. */
  choices?: (Omit<Choice, 'delta'> & { delta?: Delta | null; message?: Delta | null })[];
  usage?: (OpenAI.CompletionUsage & { cost?: number }) | null;
}

export async function* chat(transport: Transport, body: OpenAI.ChatCompletionCreateParams): AsyncGenerator<Piece> {
  const client = new OpenAI(transport);
  const response = await client.chat.completions.create(body).asResponse();
  // Some servers answer a request for a stream with one JSON body: an error, or the whole reply.
  const chunks = response.headers.get('content-type')?.includes('application/json')
    ? [(await response.json()) as Chunk]
    : Stream.fromSSEResponse<Chunk | null>(response, new AbortController(), client);
  for await (const chunk of chunks) {
    if (chunk?.error || chunk?.object === 'error') throw new OpenAI.APIError(undefined, chunk, undefined, undefined);
    yield readChunk(chunk ?? {});
  }
}

function readChunk({ choices, usage }: Chunk): Piece {
  const choice = choices?.[0];
  const { content, refusal, reasoning, reasoning_content } = choice?.delta ?? choice?.message ?? {};
  const text = Array.isArray(content)
    ? content.map((part) => (part.type === 'text' ? part.text : '')).join('')
    : content;
  return {
    text: text || refusal || '',
    reasoning: reasoning_content || reasoning || '',
    entries: choice?.logprobs?.content ?? [],
    finish: refusal ? 'refused' : finishFor(choice?.finish_reason),
    counts: {
      prompt: usage?.prompt_tokens,
      completion: usage?.completion_tokens,
      cacheRead: usage?.prompt_tokens_details?.cached_tokens,
      cacheWrite: usage?.prompt_tokens_details?.cache_write_tokens,
      costUsd: usage?.cost,
    },
  };
}
