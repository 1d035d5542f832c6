import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { z } from 'zod';
import { isError, messageOf, SurefootError } from '../../../core/error.js';
import { seedFor } from '../../../core/hash.js';
import { type Message, type Model, messageFrom } from '../../../core/model.js';
import { addCall, noUsage, type RunUsage } from '../../../core/result.js';
import { withRetries } from '../../../models/retry.js';
import { allowance } from '../../../run/effects/budget.js';
import type { Settings } from '../../../settings/settings.js';
import { type Chat, chatSchema, promptOf, refusal, responseOf } from './chat.js';

/** Stands between an outside agent and the model: it counts the calls, holds the caps, and keeps the real key out of the box. */
export interface Counter {
  /** Host and port. */
  address: string;
  key: string;
  usage: RunUsage;
  /** Each call's messages, and then its reply. */
  calls: Message[][];
  /** Aborted, with the cause, once no call can follow: at a cap, or when the provider has failed for good. */
  ended: AbortSignal;
  close(): void;
}

export async function openCounter(model: Model, settings: Settings, outer: AbortSignal): Promise<Counter> {
  const ending = new AbortController();
  const signal = AbortSignal.any([outer, ending.signal]);
  const began = Date.now();
  // One call at a time, or calls side by side could pass a cap together.
  let turn: Promise<unknown> = Promise.resolve();

  async function answer(chat: Chat): Promise<Response> {
    const prompt = promptOf(chat);
    const { window, outputLimit } = model.profile;
    const promptTokens = await model.count(prompt.messages, prompt.tools);
    if (promptTokens >= window) throw new SurefootError('overflow', `The maximum context length is ${window} tokens.`);
    const wanted = Math.min(chat.max_completion_tokens ?? chat.max_tokens ?? outputLimit, window - promptTokens);
    const spent = { usage: counter.usage, durationMs: Date.now() - began };
    const { maxTokens } = allowance(settings, spent, model, promptTokens, wanted);
    const seed = seedFor(settings.seed, `call.${counter.usage.calls}`);
    const request = { ...prompt, maxTokens, seed, temperature: chat.temperature ?? 1 };
    const reply = await withRetries(() => model.complete(request, { signal }), { signal, onRetry() {} });
    counter.usage = addCall(counter.usage, reply.usage);
    counter.calls.push([...prompt.messages, messageFrom(reply)]);
    return responseOf(reply, chat);
  }

  function failed(error: unknown): Response {
    if (isError(error, 'overflow')) return refusal(error.message, 'context_length_exceeded');
    ending.abort(error);
    return refusal(messageOf(error));
  }

  async function serve(request: Request): Promise<Response> {
    if (request.headers.get('authorization') !== `Bearer ${counter.key}`)
      return refusal('Send the key in OPENAI_API_KEY.', 'invalid_api_key', 401);
    if (!request.url.endsWith('/chat/completions')) return refusal('Only Chat Completions are served.', 'unknown', 404);
    const chat = chatSchema.safeParse(await request.json().catch(() => null));
    if (!chat.success) return refusal(z.prettifyError(chat.error));
    const response = turn.then(() => answer(chat.data)).catch(failed);
    turn = response;
    return response;
  }

  const server = createServer({ requestTimeout: 0 }, getRequestListener(serve, { overrideGlobalObjects: false }));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const counter: Counter = {
    address: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    key: randomBytes(24).toString('hex'),
    usage: noUsage(),
    calls: [],
    ended: ending.signal,
    close() {
      ending.abort();
      server.close();
      server.closeAllConnections();
    },
  };
  return counter;
}
