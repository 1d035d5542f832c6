import { z } from 'zod';
import type { Message, MessagePart, ModelRequest, Reply } from '../../../core/model.js';

// The server's side of OpenAI's Chat Completions, as far as coding agents use it.

const text = z
  .union([z.string(), z.array(z.object({ text: z.string() }))])
  .nullish()
  .transform((content) => (typeof content === 'string' ? content : (content ?? []).map((part) => part.text).join('')));
const call = z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) });
const tool = z.object({
  name: z.string(),
  description: z.string().default(''),
  parameters: z.record(z.string(), z.unknown()).default({ type: 'object' }),
});

export const chatSchema = z.object({
  messages: z.array(
    z.object({
      role: z.enum(['system', 'developer', 'user', 'assistant', 'tool']),
      content: text,
      tool_calls: z.array(call).nullish(),
      tool_call_id: z.string().nullish(),
    }),
  ),
  tools: z.array(z.object({ function: tool })).nullish(),
  temperature: z.number().nullish(),
  max_tokens: z.int().min(1).nullish(),
  max_completion_tokens: z.int().min(1).nullish(),
  stream: z.boolean().nullish(),
});
export type Chat = z.infer<typeof chatSchema>;

export function promptOf(chat: Chat): Pick<ModelRequest, 'messages' | 'tools'> {
  const calls = chat.messages.flatMap(({ tool_calls }) => tool_calls ?? []);
  const messages = chat.messages.map(({ role, content, tool_calls, tool_call_id }): Message => {
    const said = [{ type: 'text' as const, text: content }];
    if (role === 'tool') {
      const id = tool_call_id ?? '';
      const name = calls.find((one) => one.id === id)?.function.name ?? '';
      return { role: 'user', content: [{ type: 'tool-result', id, name, content: said, failed: false }] };
    }
    const made = (tool_calls ?? []).map(({ id, function: made }): MessagePart => ({ type: 'tool-call', id, ...made }));
    if (made.length > 0) return { role: 'assistant', content: content ? [...said, ...made] : made };
    return { role: role === 'developer' ? 'system' : role, content };
  });
  return { messages, ...(chat.tools?.length && { tools: chat.tools.map((one) => one.function) }) };
}

/** The whole reply: as one object, or as a stream of one chunk. */
export function responseOf({ text, parts = [], finish, usage }: Reply, { stream }: Chat): Response {
  const calls = parts
    .filter((part) => part.type === 'tool-call')
    .map(({ id, name, arguments: given }, index) => ({
      ...{ index, id, type: 'function' },
      function: { name, arguments: given },
    }));
  const message = { role: 'assistant', content: text, ...(calls.length > 0 && { tool_calls: calls }) };
  const reason = finish === 'length' ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop';
  const { promptTokens, completionTokens } = usage;
  const body = {
    ...{ id: 'reply', created: 0, model: 'model', object: stream ? 'chat.completion.chunk' : 'chat.completion' },
    choices: [{ index: 0, [stream ? 'delta' : 'message']: message, finish_reason: reason }],
    usage: {
      prompt_tokens: promptTokens,
      completion_tokens: completionTokens,
      total_tokens: promptTokens + completionTokens,
    },
  };
  if (!stream) return Response.json(body);
  const headers = { 'content-type': 'text/event-stream' };
  return new Response(`data: ${JSON.stringify(body)}\n\ndata: [DONE]\n\n`, { headers });
}

/** A status of 400 is one that clients do not try again. */
export function refusal(message: string, code = 'invalid_request_error', status = 400): Response {
  return Response.json({ error: { message, type: 'invalid_request_error', code } }, { status });
}
