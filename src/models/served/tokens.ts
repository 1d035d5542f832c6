import type { Token } from '../../core/model.js';
import type { Generated } from '../parts.js';

/** A token's probability as OpenAI, llama-server, vLLM and Ollama all send it. */
export interface Entry {
  token?: string;
  logprob?: number | null;
  bytes?: number[] | null;
  top_logprobs?: { token?: string; logprob?: number | null }[] | null;
}

/** The entries of one chunk, and how long the text was once that chunk had come. */
export interface Batch {
  entries: Entry[];
  upTo: number;
}

type Unit = Pick<Token, 'logprob' | 'alternatives'> & { text: string; faked: boolean };

/** Servers write -9999, the lowest float or null for "too small to tell". Left in, one would swamp any mean. */
const sentinel = -9999;
const floor = -20;
/** How much text without entries may lie between two tokens of one chunk. */
const longestGap = 64;

/** Finds each measured token in the text. Entries that are not in it, such as thinking and end marks, are left out. */
export function alignTokens(text: string, batches: Batch[]): Token[] {
  const toUnits = characterJoiner();
  const placed: (Unit & { start: number })[] = [];
  let cursor = 0;
  for (const { entries, upTo } of batches) {
    const units = toUnits(entries);
    let found = placeBackward(text, units, cursor, upTo);
    // An entry can arrive before its text, which the server holds back while it might begin a stop mark.
    if (found.length < units.length && text.startsWith(units.map((unit) => unit.text).join(''), cursor)) {
      found = placeBackward(text, units, cursor, cursor + units.reduce((sum, unit) => sum + unit.text.length, 0));
    }
    for (const unit of found) {
      placed.push(unit);
      cursor = unit.start + unit.text.length;
    }
  }
  return withoutFakes(placed).map(({ start, text, logprob, alternatives }) => ({
    start,
    end: start + text.length,
    logprob,
    alternatives,
  }));
}

/** The text that the entries spell, marks and all, with its tokens. */
export function transcript(entries: Entry[]): Generated {
  const text = characterJoiner()(entries)
    .map((unit) => unit.text)
    .join('');
  return { text, tokens: alignTokens(text, [{ entries, upTo: text.length }]) };
}

/** From the end, because whatever is extra in a chunk (thinking, text whose entry was lost) comes first. */
function placeBackward(text: string, units: Unit[], from: number, upTo: number): (Unit & { start: number })[] {
  const found = [];
  let end = upTo;
  for (const unit of units.toReversed()) {
    const left = Math.max(from, end - unit.text.length - longestGap);
    const at = text.slice(left, end).lastIndexOf(unit.text);
    if (at < 0) continue;
    end = left + at;
    found.push({ ...unit, start: end });
  }
  return found.reverse();
}

/** The tokens that share a character become one, with their joint probability. They may span chunks. */
function characterJoiner(): (entries: Entry[]) => Unit[] {
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  let open: Entry[] = [];
  let text = '';
  let bytesOwed = 0;
  return (entries) =>
    entries.flatMap((entry) => {
      const bytes = entry.bytes?.length ? Uint8Array.from(entry.bytes) : Buffer.from(entry.token ?? '');
      if (bytes.length === 0) return [];
      const decoded = decoder.decode(bytes, { stream: true });
      open.push(entry);
      text += decoded;
      bytesOwed = decoded.includes('\ufffd') ? 0 : bytesOwed + bytes.length - Buffer.byteLength(decoded);
      if (bytesOwed > 0) return [];
      const unit = unitOf(text, open);
      [open, text, bytesOwed] = [[], '', 0];
      return unit.text === '' ? [] : [unit];
    });
}

function unitOf(text: string, entries: Entry[]): Unit {
  const valueFor = ({ logprob }: Entry): number => (isMeasured(logprob) ? Math.min(logprob, 0) : floor);
  const leastSure = entries.reduce((a, b) => (valueFor(b) < valueFor(a) ? b : a));
  const alternatives = (leastSure.top_logprobs ?? [])
    .flatMap(({ token = '', logprob }) => (isMeasured(logprob) ? [{ text: token, logprob: Math.min(logprob, 0) }] : []))
    .sort((a, b) => b.logprob - a.logprob);
  const logprob = entries.reduce((sum, entry) => sum + valueFor(entry), 0);
  return { text, logprob, alternatives, faked: logprob === 0 && alternatives.length === 0 };
}

function isMeasured(logprob: unknown): logprob is number {
  return typeof logprob === 'number' && logprob > sentinel;
}

/**
 * Under speculative decoding, older llama.cpp builds give drafted tokens a logprob of 0 and no alternatives. Where
 * that is most of a reply, the few real values do not stand for it. A server that never sends alternatives is believed.
 */
function withoutFakes<T extends Unit>(units: T[]): T[] {
  const real = units.filter((unit) => !unit.faked);
  if (real.length * 2 < units.length) return [];
  return real.some((unit) => unit.alternatives.length > 0) ? real : units;
}
