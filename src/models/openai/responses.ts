import OpenAI from 'openai';
import { type Message, type ModelRequest, partsOf, type ToolResult } from '../../core/model.js';
import { partsIn, wordsIn } from '../parts.js';
import { finishFor, type Piece } from '../served/collect.js';
import type { Transport } from '../served/stream.js';
import { chunksOf, dataUrl } from './chat.js';

type Item = OpenAI.Responses.ResponseInputItem;
type Output = OpenAI.Responses.ResponseOutputItem;
type Body = OpenAI.Responses.ResponseCreateParams;
/** What goes back besides text and calls: the encrypted thinking, and the phase that a message belonged to. */
type Kept = OpenAI.Responses.ResponseReasoningItem | Pick<OpenAI.Responses.ResponseOutputMessage, 'type' | 'phase'>;

/** Nothing is stored with the provider, so each request holds the whole history. */
export function responsesPrompt({ messages, tools }: ModelRequest): Pick<Body, 'input' | 'tools' | 'store'> {
  return {
    input: messages.flatMap(toItems),
    store: false,
    // Left to itself, the API makes every optional argument a required one.
    ...(tools && { tools: tools.map((tool) => ({ type: 'function', ...tool, strict: false })) }),
  };
}

function toItems(message: Message): Item[] {
  const { role } = message;
  if (role !== 'assistant') {
    const results = partsIn(message, 'tool-result').map(
      (result): Item => ({ type: 'function_call_output', call_id: result.id, output: contentOf(result) }),
    );
    const content = contentOf(message);
    return results.length > 0 && content === '' ? results : [...results, { role, content }];
  }
  const kept = partsIn(message, 'thinking').map(({ receipt }) => receipt?.value as Kept | undefined);
  const phase = kept.find((item) => item?.type === 'message')?.phase;
  return partsOf(message).flatMap((part): Item[] => {
    if (part.type === 'text') return [{ role, content: part.text, phase }];
    if (part.type === 'tool-call')
      return [{ type: 'function_call', call_id: part.id, name: part.name, arguments: part.arguments }];
    const item = part.type === 'thinking' ? (part.receipt?.value as Kept | undefined) : undefined;
    return item?.type === 'reasoning' ? [item] : [];
  });
}

function contentOf(
  holder: Message | ToolResult,
): string | (OpenAI.Responses.ResponseInputText | OpenAI.Responses.ResponseInputImage)[] {
  const [text, images] = [wordsIn(holder), partsIn(holder, 'image')];
  if (images.length === 0) return text;
  return [
    { type: 'input_text', text: text || 'The images:' },
    ...images.map((image) => ({ type: 'input_image', image_url: dataUrl(image), detail: 'auto' }) as const),
  ];
}

export async function* respond(transport: Transport, body: Body): AsyncGenerator<Piece> {
  const client = new OpenAI(transport);
  const provider = `openai:${body.model}`;
  type Event = OpenAI.Responses.ResponseStreamEvent | OpenAI.Responses.Response;
  for await (const event of chunksOf<Event>(client, await client.responses.create(body).asResponse())) {
    if (!('type' in event)) {
      for (const item of event.output) yield* [...textIn(item), readItem(item, provider)];
      yield readEnding(event);
    } else if (event.type === 'error') throw new OpenAI.APIError(undefined, event, undefined, undefined);
    else if (event.type === 'response.output_text.delta') yield { text: event.delta };
    else if (event.type === 'response.refusal.delta') yield { text: event.delta, finish: 'refused' };
    else if (event.type === 'response.output_item.done') yield readItem(event.item, provider);
    else yield 'response' in event ? readEnding(event.response) : {};
  }
}

function textIn(item: Output): Piece[] {
  if (item.type !== 'message') return [];
  return item.content.map((part) =>
    part.type === 'refusal' ? { text: part.refusal, finish: 'refused' } : { text: part.text },
  );
}

function readItem(item: Output, provider: string): Piece {
  if (item.type === 'function_call')
    return { calls: [{ id: item.call_id, name: item.name, arguments: item.arguments }] };
  if (item.type === 'message' && item.phase)
    return { receipt: { provider, value: { type: item.type, phase: item.phase } } };
  if (item.type !== 'reasoning' || !item.encrypted_content) return {};
  const { type, id, summary, encrypted_content } = item;
  return { receipt: { provider, value: { type, id, summary, encrypted_content } } };
}

function readEnding({ status, error, incomplete_details, usage }: OpenAI.Responses.Response): Piece {
  if (error) throw new OpenAI.APIError(undefined, error, undefined, undefined);
  const reasons: Record<string, string> = { completed: 'stop', incomplete: incomplete_details?.reason ?? 'length' };
  return {
    finish: finishFor(reasons[status ?? '']),
    counts: {
      prompt: usage?.input_tokens,
      completion: usage?.output_tokens,
      thinking: usage?.output_tokens_details?.reasoning_tokens,
      cacheRead: usage?.input_tokens_details?.cached_tokens,
      cacheWrite: usage?.input_tokens_details?.cache_write_tokens,
    },
  };
}
