import { SurefootError } from '../../core/error.js';
import type { CallOptions, Reply, Token } from '../../core/model.js';
import { alignTokens, type Batch, type Entry } from './tokens.js';

export interface Counts {
  /** The whole prompt, with what the cache read or wrote. */
  prompt?: number;
  completion?: number;
  cacheRead?: number;
  cacheWrite?: number;
  /** Where the server names what it charged. */
  costUsd?: number;
}

/** What one chunk of any provider's stream says. */
export interface Piece {
  text?: string;
  reasoning?: string;
  entries?: Entry[];
  finish?: Exclude<Reply['finish'], 'early'>;
  counts?: Counts;
}

/** Only a reason that is known to mean so makes a reply whole. Any other is the server's own trouble. */
export function finishFor(reason: string | null | undefined): Piece['finish'] {
  if (!reason) return undefined;
  if (/^(stop|stop_sequence|end_turn|eos|eos_token|tool_calls?|tool_use|function_call)$/i.test(reason)) return 'stop';
  if (/length|max_(output_)?tokens|context_window/i.test(reason)) return 'length';
  if (/content_filter|refusal|safety|sensitive|recitation/i.test(reason)) return 'refused';
  throw new SurefootError('transient', `The server ended its reply with ${JSON.stringify(reason.slice(0, 60))}.`);
}

export interface Collected {
  text: string;
  /** Undefined: the stream ended without a reason. */
  finish: Reply['finish'] | undefined;
  tokens: Token[] | null;
  counts: Counts;
  /** All that the model wrote, thinking included, and how many entries came with it. */
  generated: string;
  entryCount: number;
}

/** Reads a stream to its end, until the caller has enough, or until its text has passed `mostChars`. */
export async function collect(
  pieces: AsyncIterable<Piece>,
  prefill: string,
  options: CallOptions & { mostChars?: number },
): Promise<Collected> {
  const visiblePart = thinkingFilter();
  const batches: Batch[] = [];
  const counts: Counts = {};
  let [text, raw, reasoning, entryCount] = ['', '', '', 0];
  let finish: Collected['finish'];
  const show = (delta: string): void => {
    // The prefill waits for the first piece, so that a refused request has shown nothing.
    for (const part of text === '' ? [prefill, delta] : [delta]) {
      text += part;
      if (part !== '') options.onText?.(part);
    }
  };

  for await (const piece of pieces) {
    options.signal?.throwIfAborted();
    const { entries = [] } = piece;
    const delta = raw === '' ? withoutEcho(piece, prefill) : (piece.text ?? '');
    raw += delta;
    reasoning += piece.reasoning ?? '';
    entryCount += entries.length;
    if (piece.reasoning && raw === '') batches.length = 0;
    else if (entries.length > 0 && (delta !== '' || !piece.reasoning)) batches.push({ entries, upTo: raw.length });
    Object.assign(counts, Object.fromEntries(Object.entries(piece.counts ?? {}).filter(([, n]) => Number.isFinite(n))));
    finish ??= piece.finish;
    const visible = visiblePart(delta);
    if (visible !== '') show(visible);
    if (raw.length > (options.mostChars ?? Number.POSITIVE_INFINITY)) {
      finish = 'length';
      break;
    }
    if (visible !== '' && options.enough?.(text) && finish === undefined) {
      finish = 'early';
      break;
    }
  }
  show(visiblePart('', true));

  const shift = text.length - raw.length;
  const tokens = alignTokens(raw, batches)
    .map((token) => ({ ...token, start: Math.max(token.start + shift, prefill.length), end: token.end + shift }))
    .filter((token) => token.end > token.start);
  return { text, finish, tokens: tokens.length > 0 ? tokens : null, counts, generated: reasoning + raw, entryCount };
}

/** Some llama-server builds send the prefill back, in one piece with the first token. */
function withoutEcho({ text = '', entries = [] }: Piece, prefill: string): string {
  const generated = entries.map((entry) => entry.token).join('');
  return text.startsWith(prefill) && text !== generated ? text.slice(prefill.length) : text;
}

const opening = '<think>';
const closing = '</think>';

/**
 * Some servers leave a model's thinking at the head of its answer. The returned function takes each new piece of
 * text and gives the part that belongs to the answer; `final` releases what was held back in doubt.
 */
function thinkingFilter(): (piece: string, final?: boolean) => string {
  let state: 'undecided' | 'thinking' | 'after' | 'answer' = 'undecided';
  let held = '';
  return (piece, final = false) => {
    held += piece;
    if (state === 'undecided') {
      const head = held.trimStart();
      if (head.startsWith(opening)) state = 'thinking';
      else if (final || !opening.startsWith(head)) state = 'answer';
    }
    if (state === 'thinking') {
      const at = held.indexOf(closing);
      held = at < 0 ? held.slice(-closing.length) : held.slice(at + closing.length);
      if (at >= 0) state = 'after';
    }
    if (state === 'after') {
      held = held.trimStart();
      if (held !== '') state = 'answer';
    }
    if (state !== 'answer') return '';
    const visible = held;
    held = '';
    return visible;
  };
}
