import type Anthropic from '@anthropic-ai/sdk';
import { type ImagePart, type MessagePart, type ModelRequest, partsOf, type TextPart } from '../../core/model.js';
import { inputOf, partsIn, wordsIn } from '../parts.js';
import { type Counts, finishFor, type Piece } from '../served/collect.js';

type Block = Anthropic.ContentBlockParam;
/** The signature of a block of thinking, or all of a redacted one. */
type Kept = { signature: string } | { data: string };

/**
 * The cache is marked after the system prompt, which calls share, and at the end, where the next turn takes up. In a
 * loop the last request's end is marked too, because the server looks back only twenty blocks from a mark.
 */
export function promptOf(
  { messages, tools }: ModelRequest,
  caching: boolean,
): Pick<Anthropic.MessageCreateParams, 'system' | 'messages' | 'tools'> {
  const marked = <T extends Block>(blocks: T[]): T[] =>
    blocks.map((block, index) =>
      caching && index === blocks.length - 1 ? { ...block, cache_control: { type: 'ephemeral' } } : block,
    );
  const system = messages.filter((message) => message.role === 'system' && wordsIn(message).trim() !== '');
  const turns = messages.filter(({ role }) => role !== 'system');
  const marks = tools ? [turns.length - 1, turns.length - 3] : [turns.length - 1];
  return {
    ...(system.length > 0 && { system: marked(system.map((one) => ({ type: 'text' as const, text: wordsIn(one) }))) }),
    ...(tools && {
      tools: tools.map(({ name, description, parameters }) => ({
        name,
        description,
        input_schema: { ...parameters, type: 'object' },
      })),
    }),
    messages: turns.map((turn, index) => {
      // Results must come first in their turn, and no turn may be empty.
      const parts = [...partsIn(turn, 'tool-result'), ...partsOf(turn).filter(({ type }) => type !== 'tool-result')];
      const blocks = parts.flatMap(toBlocks);
      if (blocks.every(({ type }) => type.endsWith('thinking'))) blocks.push({ type: 'text', text: '(empty)' });
      return { role: turn.role, content: marks.includes(index) ? marked(blocks) : blocks } as Anthropic.MessageParam;
    }),
  };
}

function toBlocks(part: MessagePart): Block[] {
  if (part.type === 'tool-call') return [{ type: 'tool_use', id: part.id, name: part.name, input: inputOf(part) }];
  if (part.type === 'tool-result') {
    const content = part.content.flatMap(toContent);
    return [
      {
        type: 'tool_result',
        tool_use_id: part.id,
        is_error: part.failed,
        content: content.length > 0 ? content : '(empty)',
      },
    ];
  }
  if (part.type !== 'thinking') return toContent(part);
  const kept = part.receipt?.value as Kept | undefined;
  if (!kept) return [];
  return ['data' in kept ? { type: 'redacted_thinking', ...kept } : { type: 'thinking', thinking: part.text, ...kept }];
}

function toContent(part: TextPart | ImagePart): (Anthropic.TextBlockParam | Anthropic.ImageBlockParam)[] {
  if (part.type === 'text') return part.text.trim() === '' ? [] : [{ type: 'text', text: part.text }];
  return [{ type: 'image', source: { type: 'base64', media_type: part.mediaType, data: part.data } }];
}

export function readEvent(event: Anthropic.RawMessageStreamEvent, provider: string): Piece {
  const keep = (value: Kept): Piece => ({ receipt: { provider, value } });
  // The output count at the start of a message is only a placeholder.
  if (event.type === 'message_start') return { counts: promptCounts(event.message.usage) };
  if (event.type === 'message_delta') {
    const { usage } = event;
    const counts = { completion: usage?.output_tokens, thinking: usage?.output_tokens_details?.thinking_tokens };
    return { finish: finishFor(event.delta.stop_reason), counts: { ...promptCounts(usage), ...counts } };
  }
  if (event.type === 'content_block_start') {
    const { index, content_block: block } = event;
    if (block.type === 'tool_use') return { calls: [{ index, id: block.id, name: block.name }] };
    return block.type === 'redacted_thinking' ? keep({ data: block.data }) : {};
  }
  if (event.type !== 'content_block_delta') return {};
  const { index, delta } = event;
  if (delta.type === 'input_json_delta') return { calls: [{ index, arguments: delta.partial_json }] };
  if (delta.type === 'thinking_delta') return { reasoning: delta.thinking };
  if (delta.type === 'signature_delta') return keep({ signature: delta.signature });
  return delta.type === 'text_delta' ? { text: delta.text } : {};
}

function promptCounts(usage: Anthropic.Usage | Anthropic.MessageDeltaUsage | undefined): Counts {
  if (typeof usage?.input_tokens !== 'number') return {};
  const cacheRead = usage.cache_read_input_tokens ?? 0;
  const cacheWrite = usage.cache_creation_input_tokens ?? 0;
  return { prompt: usage.input_tokens + cacheRead + cacheWrite, cacheRead, cacheWrite };
}
