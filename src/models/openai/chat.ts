import OpenAI from 'openai';
import { Stream } from 'openai/streaming';
import { type ImagePart, type Message, type ModelRequest, textOf } from '../../core/model.js';
import { imagesIn, inputOf, partsIn, wordsIn } from '../parts.js';
import { finishFor, type Piece } from '../served/collect.js';
import type { Transport } from '../served/stream.js';

type Choice = OpenAI.ChatCompletionChunk.Choice;

/** What compatible servers add to OpenAI's shape. */
type Delta = Omit<Choice['delta'], 'content' | 'tool_calls'> & {
  content?: string | { type?: string; text?: string }[] | null;
  reasoning?: string | null;
  reasoning_content?: string | null;
  reasoning_details?: Detail[] | null;
  tool_calls?: (Partial<OpenAI.ChatCompletionChunk.Choice.Delta.ToolCall> & { extra_content?: unknown })[] | null;
};

type Detail = { type?: string; index?: number; text?: string; summary?: string };

/** What servers want back of a turn: the thinking in the field that it came in, OpenRouter's details, Gemini's signatures. */
interface Echo {
  field?: 'reasoning' | 'reasoning_content';
  details?: Detail[];
  /** By the call's place in the turn. */
  extras?: Record<number, unknown>;
}

interface Chunk {
  /** `message` stands in place of `delta` where the server does not stream. */
  choices?: (Omit<Choice, 'delta'> & { delta?: Delta | null; message?: Delta | null })[];
  usage?: (OpenAI.CompletionUsage & { cost?: number }) | null;
}

export const dataUrl = ({ mediaType, data }: ImagePart): string => `data:${mediaType};base64,${data}`;

export function chatPrompt({
  messages,
  tools,
  prefill,
}: Pick<ModelRequest, 'messages' | 'tools' | 'prefill'>): Pick<
  OpenAI.ChatCompletionCreateParams,
  'messages' | 'tools'
> {
  const begun: Message[] = prefill ? [{ role: 'assistant', content: prefill }] : [];
  return {
    messages: [...messages, ...begun].flatMap(toWire),
    ...(tools && { tools: tools.map((tool) => ({ type: 'function', function: tool })) }),
  };
}

function toWire(message: Message): OpenAI.ChatCompletionMessageParam[] {
  const text = wordsIn(message);
  if (message.role === 'system') return [{ role: 'system', content: text }];
  if (message.role === 'assistant') {
    const [thought] = partsIn(message, 'thinking');
    const { field, details, extras } = (thought?.receipt?.value ?? {}) as Echo;
    const calls = partsIn(message, 'tool-call').map((call, place) => ({
      id: call.id,
      type: 'function' as const,
      function: { name: call.name, arguments: Object.keys(inputOf(call)).length > 0 ? call.arguments : '{}' },
      extra_content: extras?.[place],
    }));
    const echo = details ? { reasoning_details: details } : field && { [field]: thought?.text };
    const said = calls.length > 0 ? { content: text || null, tool_calls: calls } : { content: text };
    return [{ role: 'assistant', ...said, ...echo }];
  }
  const results = partsIn(message, 'tool-result').map((result) => ({
    role: 'tool' as const,
    tool_call_id: result.id,
    content: textOf(result),
  }));
  // A tool's message holds text alone, so its images follow as the user's.
  const images = imagesIn(message).map((image) => ({ type: 'image_url' as const, image_url: { url: dataUrl(image) } }));
  if (images.length > 0) {
    return [...results, { role: 'user', content: [{ type: 'text', text: text || 'The images:' }, ...images] }];
  }
  return results.length > 0 && text === '' ? results : [...results, { role: 'user', content: text }];
}

/** Some servers answer a request for a stream with one JSON body: an error, or the whole reply. */
export async function* chunksOf<T>(client: OpenAI, response: Response): AsyncGenerator<T> {
  type Maybe = T & { object?: string; error?: unknown };
  const chunks = response.headers.get('content-type')?.includes('application/json')
    ? [(await response.json()) as Maybe]
    : Stream.fromSSEResponse<Maybe | null>(response, new AbortController(), client);
  for await (const chunk of chunks) {
    if (chunk?.error || chunk?.object === 'error') throw new OpenAI.APIError(undefined, chunk, undefined, undefined);
    if (chunk) yield chunk as Awaited<T>;
  }
}

export async function* chat(transport: Transport, body: OpenAI.ChatCompletionCreateParams): AsyncGenerator<Piece> {
  const client = new OpenAI(transport);
  const echo: Echo = {};
  let calls = 0;
  for await (const chunk of chunksOf<Chunk>(client, await client.chat.completions.create(body).asResponse())) {
    const delta = chunk.choices?.[0]?.delta ?? chunk.choices?.[0]?.message ?? {};
    if (delta.reasoning_content || delta.reasoning)
      echo.field = delta.reasoning_content ? 'reasoning_content' : 'reasoning';
    for (const detail of delta.reasoning_details ?? []) echo.details = withDetail(echo.details ?? [], detail);
    for (const call of delta.tool_calls ?? []) {
      if (call.function?.name) calls++;
      if (call.extra_content) echo.extras = { ...echo.extras, [calls - 1]: call.extra_content };
    }
    const piece = readChunk(chunk, delta);
    const due = piece.finish && Object.keys(echo).length > 0;
    yield due ? { ...piece, receipt: { provider: `openai:${body.model}`, value: echo } } : piece;
  }
}

/** A detail's text comes in pieces, and its signature with the last. */
function withDetail(details: Detail[], next: Detail): Detail[] {
  const last = details.at(-1);
  if (!last || last.type !== next.type || last.index !== next.index || 'data' in next) return [...details, next];
  const field = 'summary' in next ? 'summary' : 'text';
  const given = Object.fromEntries(Object.entries(next).filter(([, value]) => value));
  return details.with(-1, { ...last, ...given, [field]: (last[field] ?? '') + (next[field] ?? '') });
}

function readChunk({ choices, usage }: Chunk, delta: Delta): Piece {
  const choice = choices?.[0];
  const { content, refusal, reasoning, reasoning_content } = delta;
  const text = Array.isArray(content)
    ? content.map((part) => (part.type === 'text' ? part.text : '')).join('')
    : content;
  // Gemini counts its thinking in the total alone.
  const unnamed =
    Math.max(0, Number(usage?.total_tokens) - Number(usage?.prompt_tokens) - Number(usage?.completion_tokens)) || 0;
  return {
    text: text || refusal || '',
    reasoning: reasoning_content || reasoning || '',
    calls: delta.tool_calls?.map(({ index, id, function: called }) => ({
      index,
      id,
      name: called?.name,
      arguments:
        typeof called?.arguments === 'object'
          ? called.arguments && JSON.stringify(called.arguments)
          : called?.arguments,
    })),
    entries: choice?.logprobs?.content ?? [],
    finish: refusal ? 'refused' : finishFor(choice?.finish_reason),
    counts: {
      prompt: usage?.prompt_tokens,
      completion: Number(usage?.completion_tokens ?? Number.NaN) + unnamed,
      thinking: usage?.completion_tokens_details?.reasoning_tokens || unnamed,
      cacheRead: usage?.prompt_tokens_details?.cached_tokens,
      cacheWrite: usage?.prompt_tokens_details?.cache_write_tokens,
      costUsd: usage?.cost,
    },
  };
}
