import { SurefootError } from '../../core/error.js';
import type { CallOptions, Reply, ThinkingPart, Token, ToolCall } from '../../core/model.js';
import type { Generated } from '../parts.js';
import { alignTokens, type Batch, type Entry, transcript } from './tokens.js';

export interface Counts {
  /** The whole prompt, with what the cache read or wrote. */
  prompt?: number;
  /** With the thinking. */
  completion?: number;
  thinking?: number;
  cacheRead?: number;
  cacheWrite?: number;
  /** Where the server names what it charged. */
  costUsd?: number;
}

/** What one chunk of any provider's stream says. */
export interface Piece {
  text?: string;
  reasoning?: string;
  /** Ends a block of thinking, with what the provider wants back of it. */
  receipt?: ThinkingPart['receipt'];
  /** A piece with a name and a new index or id begins a call, and any other goes on with it. */
  calls?: { index?: number; id?: string; name?: string; arguments?: string }[];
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
  parts: (ThinkingPart | ToolCall)[];
  /** All that the model wrote, what of that was thinking, and how many entries came with it. */
  generated: string;
  thinking: string;
  entryCount: number;
  /** A text that holds the calls, with its tokens. */
  measured: Generated;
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
  const { parts, add } = partGatherer();
  const allEntries: Entry[] = [];
  /** The entries that came with a piece of a call's arguments, where those are streamed. */
  const callBatches: Batch[] = [];
  let [text, raw, reasoning, called] = ['', '', '', ''];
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
    for (const call of piece.calls ?? []) called += `${call.name ?? ''}${call.arguments ?? ''}`;
    if (entries.length > 0 && piece.calls?.some(({ name }) => !name))
      callBatches.push({ entries, upTo: called.length });
    for (const entry of entries) allEntries.push(entry);
    add(piece);
    if (piece.reasoning && raw === '') batches.length = 0;
    else if (entries.length > 0 && (delta !== '' || !(piece.reasoning || called)))
      batches.push({ entries, upTo: raw.length });
    Object.assign(counts, Object.fromEntries(Object.entries(piece.counts ?? {}).filter(([, n]) => Number.isFinite(n))));
    finish ??= piece.finish;
    const visible = visiblePart(delta);
    if (visible !== '') show(visible);
    if (raw.length + called.length > (options.mostChars ?? Number.POSITIVE_INFINITY)) {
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
  return {
    text,
    finish,
    tokens: tokens.length > 0 ? tokens : null,
    counts,
    parts,
    generated: reasoning + raw + called,
    thinking: reasoning + raw.slice(0, Math.max(0, prefill.length - shift)),
    entryCount: allEntries.length,
    measured:
      callBatches.length > 0
        ? { text: called, tokens: alignTokens(called, callBatches) }
        : transcript(called === '' ? [] : allEntries),
  };
}

function partGatherer(): { parts: Collected['parts']; add(piece: Piece): void } {
  const parts: Collected['parts'] = [];
  const byIndex = new Map<number | undefined, ToolCall>();
  let thought: ThinkingPart | undefined;
  const add = ({ reasoning = '', receipt, calls = [] }: Piece): void => {
    if (reasoning || receipt) {
      if (!thought) {
        thought = { type: 'thinking', text: '' };
        parts.push(thought);
      }
      Object.assign(thought, { text: thought.text + reasoning }, receipt && { receipt });
      if (receipt) thought = undefined;
    }
    for (const { index, id, name, arguments: more } of calls) {
      let call = byIndex.get(index);
      // Some servers give every call the same index, or none.
      if (!call || (name && (id ? id !== call.id : index === undefined))) {
        call = { type: 'tool-call', id: id ?? '', name: '', arguments: '' };
        parts.push(call);
        byIndex.set(index, call);
      }
      call.name ||= name ?? '';
      call.arguments += more ?? '';
    }
  };
  return { parts, add };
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
export function thinkingFilter(): (piece: string, final?: boolean) => string {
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
