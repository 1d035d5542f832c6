import type { Message, ToolCall, ToolSpec } from '../core/model.js';
import { partsIn, wordsIn } from './parts.js';

// Between `<tool_call>` tags, a call is JSON (Hermes, Qwen3, SmolLM3) or one tag a parameter (Qwen3-Coder, Qwen3.5).

export const callOpening = '<tool_call>';

/** Whether the model's template teaches one of these two forms. */
export function makesCalls(template: string): boolean {
  return template.includes(callOpening) && /<function=|"arguments\\?"/.test(template);
}

/** For a template that teaches calls, but leaves them out when it writes the history. */
export function withCallsAsText(message: Message): Message {
  const calls = partsIn(message, 'tool-call').map(
    (call) => `${callOpening}\n{"name": ${JSON.stringify(call.name)}, "arguments": ${call.arguments}}\n</tool_call>`,
  );
  return calls.length === 0 ? message : { role: message.role, content: [wordsIn(message), ...calls].join('\n').trim() };
}

/** Where the calls begin that a server has left in the text, or -1. One in a fence is only quoted. */
export function callsLeftIn(text: string): number {
  const end = text.lastIndexOf('</tool_call>');
  // A remark may follow the calls. A block that follows them would be lost.
  const at = end >= 0 && !text.includes('```', end) ? text.slice(0, end).search(/^<tool_call>/m) : -1;
  return (text.slice(0, Math.max(0, at)).match(/^```/gm)?.length ?? 0) % 2 === 0 ? at : -1;
}

/** The calls in `text`, which begins with one. What cannot be read stays a call, so that the model is told of it. */
export function readCalls(text: string, tools: ToolSpec[]): ToolCall[] {
  return text
    .slice(callOpening.length)
    .split(/<\/tool_call>(?:\s*|\n[^<]*\n)<tool_call>/)
    .map((written, index, all) => {
      const end = index === all.length - 1 ? written.lastIndexOf('</tool_call>') : -1;
      const body = (end < 0 ? written : written.slice(0, end)).trim();
      return { type: 'tool-call', id: '', ...(body.startsWith('<function=') ? fromTags(body, tools) : fromJson(body)) };
    });
}

type Read = Pick<ToolCall, 'name' | 'arguments'>;

function fromJson(body: string): Read {
  // The model's own spelling is kept where it can be, since its probabilities belong to that.
  const [, name, written] = /^\{\s*"name"\s*:\s*"([^"]*)"\s*,\s*"arguments"\s*:\s*(\{.*?)\}?$/s.exec(body) ?? [];
  const whole = parsed(body) as { name?: unknown; arguments?: unknown } | undefined;
  if (name !== undefined && written !== undefined && (!whole || parsed(written)))
    return { name, arguments: written.trim() };
  if (typeof whole?.name !== 'string')
    return { name: /"name"\s*:\s*"([^"]*)"/.exec(body)?.[1] ?? 'unnamed', arguments: body };
  const given = whole.arguments ?? {};
  return { name: whole.name, arguments: typeof given === 'string' ? given : JSON.stringify(given) };
}

function fromTags(body: string, tools: ToolSpec[]): Read {
  const name = /^<function=([^>\n]*)/.exec(body)?.[1] ?? '';
  if (!body.endsWith('</function>')) return { name, arguments: body };
  const properties = tools.find((tool) => tool.name === name)?.parameters.properties as
    | Record<string, { type?: unknown }>
    | undefined;
  const tags = body.matchAll(/<parameter=([^>\n]*)>\n?(.*?)\n?<\/parameter>(?=\s*(?:<parameter=|<\/function>$))/gs);
  // Values are not quoted, so only the schema tells the text "1" from the number.
  const entries = [...tags].map(([, key = '', value = '']) => [
    key,
    properties?.[key]?.type === 'string'
      ? value
      : (parsed(value.replace(/^(True|False)$/, (word) => word.toLowerCase())) ?? value),
  ]);
  return { name, arguments: JSON.stringify(Object.fromEntries(entries)) };
}

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
