import type { Target } from '../core/task.js';
import type { Block } from './blocks.js';
import { toScript } from './steps.js';
import type { Traits } from './traits.js';
import { type Entry, promptOf, readEntries } from './transcript.js';

const maxBlocks = 500;
const showsAFault =
  /\b(?:currently|at the moment|right now|today it|instead of|crashes|wrongly|actual(?:ly)?)\b[^.]*:$/i;
const illustrates =
  /\b(?:something like|similar to|roughly|approximately|(?:might|could|may) (?:look|be|print))\b[^.]*$/i;

/** A paragraph up to its first prompt. */
export function proseOf({ lines }: Block, target: Target): string {
  const prompt = promptOf(lines, target);
  return lines.slice(0, prompt ? lines.findIndex((line) => prompt.test(line)) : undefined).join('\n');
}

/** The transcripts, with those that continue one another joined. */
export function findSessions(blocks: Block[], target: Target, traits: Traits): Entry[][] {
  const sessions: Entry[][] = [];
  let lead = '';
  let broken = false;
  for (const [index, block] of blocks.slice(0, maxBlocks).entries()) {
    if (block.kind === 'text') lead += ` ${proseOf(block, target)}`;
    const prompt = promptOf(block.lines, target);
    if (!prompt) continue;
    const entries = readEntries(block.lines, prompt);
    const last = entries.at(-1);
    if (last && block.kind === 'text' && endIsUnclear(last, blocks[index + 1], target)) {
      if (last.command.startsWith('cat ')) entries.pop();
      else last.output = [];
    }
    const previous = sessions.at(-1);
    const words = lead.trim().slice(-300);
    lead = '';
    if (
      showsAFault.test(words) ||
      illustrates.test(words) ||
      entries.some(({ output }) => output[0]?.startsWith('Traceback ('))
    )
      continue;
    const onlyFiles = previous?.every(({ command }) => command.startsWith('cat '));
    const goesOn = /\b(?:then|after(?:wards)?|next|now|later|continu\w+)\b/i.test(words) || words === '';
    const hasRun = previous && typeof toScript(previous, target) !== 'string';
    if (
      previous &&
      (onlyFiles || (entries.every(({ command }) => /^(?:cat \S+|echo \$\?)$/.test(command)) && goesOn))
    ) {
      previous.push(...entries);
    } else if (!traits.keepsState || !hasRun) sessions.push(entries);
    else if (goesOn && !broken) previous.push(...entries);
    // It may start afresh or from where the last one ended.
    else broken = true;
  }
  return sessions;
}

/** Without a fence or an indent, prose can follow the output, and an empty line can be part of it. */
function endIsUnclear({ output }: Entry, next: Block | undefined, target: Target): boolean {
  const isSentence = (line: string): boolean =>
    /^[A-Z`]/.test(line) && /[.:]$/.test(line) && line.split(' ').length > 3;
  if (output.slice(1).some(isSentence)) return true;
  if (next?.kind !== 'text' || promptOf(next.lines, target)) return false;
  const text = next.lines.join(' ');
  return !/^(?:#|[-*] )|[.:!?]$/.test(text) && text.split(' ').length < 8;
}
