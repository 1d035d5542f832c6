import type { LlamaContextSequence } from 'node-llama-cpp';
import pLimit from 'p-limit';
import { SurefootError } from '../../core/error.js';
import type { CallOptions, Model, ModelProfile, ModelRequest, Reasoning, Reply } from '../../core/model.js';
import { fitted } from '../parts.js';
import { promptReaderFor } from './cache.js';
import { decode } from './decode.js';
import type { Engine } from './engine.js';
import { logitReaderFor } from './logits.js';
import { type Prompt, prompterFor } from './prompt.js';
import { writeReply } from './reply.js';

export function modelOver(
  engine: Engine,
  sequence: LlamaContextSequence,
  profile: ModelProfile,
  reasoning?: Reasoning,
): Model {
  const prompter = prompterFor(engine.library, sequence.model);
  const { tools: canCall } = profile;
  const readPrompt = promptReaderFor(sequence);
  const reader = logitReaderFor(sequence);
  // The library's parallel sequences sample from one buffer and corrupt each other, so calls take turns.
  const inTurn = pLimit(1);
  const closed = new AbortController();

  function prepare(
    asked: Pick<ModelRequest, 'messages' | 'tools' | 'prefill'>,
  ): Pick<ModelRequest, 'tools'> & { prompt: Prompt; prefill: string } {
    // No setting can add what the template or the engine lacks.
    Object.assign(profile, { tools: profile.tools && canCall, images: false });
    const { messages, tools } = fitted(asked, profile);
    // A weak model gains more from a begun reply than from thinking, unless the user asks for that.
    const level = reasoning ?? (asked.prefill || profile.strength === 'weak' ? 'off' : undefined);
    const prefill = tools ? '' : (asked.prefill ?? '');
    return { tools, prefill, prompt: prompter({ messages, tools, prefill }, level) };
  }

  async function answer(request: ModelRequest, options: CallOptions & { signal: AbortSignal }): Promise<Reply> {
    options.signal.throwIfAborted();
    const { window } = profile;
    const start = { ...prepare(request), turn: request.messages.length };
    const prompt = start.prompt.tokens;
    if (prompt.length >= window) {
      const message = `The prompt takes ${prompt.length} tokens, and the window of ${profile.spec} holds ${window}.`;
      throw new SurefootError('overflow', message, {
        window,
        hint: 'Shorten it, or use a model with a larger window.',
      });
    }
    const cachedTokens = await readPrompt(prompt, options.signal);
    const maxTokens = Math.min(request.maxTokens, window - prompt.length);
    const steps = decode(reader, prompt, { ...request, maxTokens });
    const { completionTokens, thinkingTokens, ...reply } = await writeReply(sequence.model, steps, start, options);
    const usage = { promptTokens: prompt.length, completionTokens, cachedTokens, estimated: false, costUsd: 0 };
    return { ...reply, usage: thinkingTokens ? { ...usage, thinkingTokens } : usage };
  }

  return {
    profile,
    count: async (messages, tools) => prepare({ messages, tools }).prompt.tokens.length,
    price: () => 0,
    complete(request, options = {}) {
      const signal = AbortSignal.any(options.signal ? [options.signal, closed.signal] : [closed.signal]);
      return new Promise((resolve, reject) => {
        signal.throwIfAborted();
        // The caller is let go at once; the turn is held until the batch in flight has ended.
        const onAbort = (): void => reject(signal.reason);
        signal.addEventListener('abort', onAbort, { once: true });
        inTurn(() => answer(request, { ...options, signal }))
          .then(resolve, reject)
          .finally(() => signal.removeEventListener('abort', onAbort));
      });
    },
    async close() {
      const first = !closed.signal.aborted;
      closed.abort(new SurefootError('interrupted', `${profile.spec} was closed.`));
      await inTurn(async () => {
        if (!first) return;
        reader.dispose();
        await sequence.model.dispose();
        await engine.llama.dispose();
      });
    },
  };
}
