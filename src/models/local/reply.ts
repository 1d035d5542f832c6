import type { LlamaModel, Token as TokenId } from 'node-llama-cpp';
import type { CallOptions, Reply, Token, ToolSpec, Usage } from '../../core/model.js';
import { withCalls } from '../parts.js';
import { thinkingFilter } from '../served/collect.js';
import { callOpening, readCalls } from '../written-calls.js';
import type { Step } from './decode.js';
import type { Prompt } from './prompt.js';

const alternativeCount = 5;

type Written = Omit<Reply, 'usage'> & Pick<Usage, 'completionTokens' | 'thinkingTokens'>;

interface Start {
  prompt: Prompt;
  prefill: string;
  tools?: ToolSpec[];
  /** How many messages came before, which tells this reply's calls from earlier ones. */
  turn: number;
}

/** Turns decoded tokens into thinking, streamed text with offsets and calls, until the model or the caller ends it. */
export async function writeReply(
  model: Pick<LlamaModel, 'detokenize' | 'isEogToken'>,
  steps: AsyncIterable<Step>,
  { prompt, prefill, tools, turn }: Start,
  { signal, onText, enough }: CallOptions,
): Promise<Written> {
  // In some vocabularies the tags of a call are control tokens.
  const decoder = textDecoderFor(model, prompt.tokens, tools !== undefined);
  const answerIn = thinkingFilter();
  const tokens: Token[] = [];
  let [raw, answer, text] = ['', '', ''];
  let finish: Reply['finish'] = 'length';
  /** True if the visible text grew. It ends where the first call begins. */
  const append = (piece: string, final = false): boolean => {
    raw += piece;
    answer += answerIn(piece, final);
    const more = answer.slice(text.length, tools && textEnd(answer, final));
    text += more;
    if (more) onText?.(more);
    return more !== '';
  };
  if (prompt.thinking) answerIn('<think>');
  append(prefill);
  for await (const { chosen, candidates } of steps) {
    signal?.throwIfAborted();
    if (model.isEogToken(chosen.id)) {
      append(decoder.rest());
      const last = tokens.at(-1);
      if (last) last.end = raw.length;
      finish = 'stop';
      break;
    }
    const alternatives = candidates
      .slice(0, alternativeCount)
      .map(({ id, logprob }) => ({ text: decoder.peek(id), logprob }));
    const piece = decoder.push(chosen.id);
    tokens.push({ start: raw.length, end: raw.length + piece.length, logprob: chosen.logprob, alternatives });
    if (append(piece) && enough?.(text)) {
      finish = 'early';
      break;
    }
  }
  append('', true);

  const from = raw.length - answer.length;
  const thinkingTokens = from === 0 ? 0 : tokens.filter(({ end }) => end <= from).length;
  const called = answer.slice(text.length);
  const ofText = tokens
    .slice(thinkingTokens)
    .filter(({ start }) => called === '' || start < from + text.length)
    .map((token) => ({
      ...token,
      start: Math.max(0, token.start - from),
      end: Math.min(token.end - from, text.length),
    }));
  const thought = raw
    .slice(0, from)
    .replace(/<\/?think>/g, '')
    .trim();
  const parts = [
    ...(thought ? [{ type: 'thinking', text: thought } as const] : []),
    ...(tools && called ? readCalls(called, tools) : []),
  ];
  return {
    text,
    finish,
    tokens: ofText,
    completionTokens: tokens.length + Number(finish === 'stop'),
    ...(thinkingTokens > 0 && { thinkingTokens }),
    ...(tools && withCalls(parts, { text: raw, tokens }, turn)),
  };
}

/** Until the reply has ended, what may yet become a call's opening tag is held back. */
function textEnd(answer: string, final: boolean): number {
  const call = answer.indexOf(callOpening);
  if (call >= 0) return call;
  const open = answer.lastIndexOf('<');
  return !final && open >= 0 && callOpening.startsWith(answer.slice(open)) ? open : answer.length;
}

interface TextDecoder {
  /** The text that this token completes. A character that is split over tokens comes with the last of them. */
  push(id: TokenId): string;
  /** How this token would read if it came next. */
  peek(id: TokenId): string;
  /** Replacement characters that were held back in case they were the start of a character. */
  rest(): string;
}

function textDecoderFor(model: Pick<LlamaModel, 'detokenize'>, prompt: TokenId[], special: boolean): TextDecoder {
  // Some tokenizers drop a leading space unless they see what came before.
  let before = prompt.slice(-3);
  let pending: TokenId[] = [];
  let given = 0;
  return {
    push(id) {
      pending.push(id);
      const text = model.detokenize(pending, special, before);
      let whole = text.length;
      while (text[whole - 1] === '\uFFFD') whole--;
      const piece = text.slice(given, whole);
      given = whole;
      if (whole === text.length) [before, pending, given] = [[...before, ...pending].slice(-3), [], 0];
      return piece;
    },
    peek: (id) => model.detokenize([id], true, before),
    rest: () => model.detokenize(pending, special, before).slice(given),
  };
}
