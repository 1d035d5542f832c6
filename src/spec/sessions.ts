import type { Target } from '../core/task.js';
import type { Block } from './blocks.js';
import type { Candidate } from './pairs.js';
import type { Traits } from './traits.js';
import { type Entry, promptOf, readEntries, toScript } from './transcript.js';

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
export function findSessions(blocks: Block[], target: Target, traits: Traits): Candidate[] {
  const sessions: Candidate[] = [];
  let lead = '';
  let broken = false;
  for (const [index, block] of blocks.slice(0, maxBlocks).entries()) {
    if (block.kind === 'text') lead += ` ${proseOf(block, target)}`;
    const prompt = promptOf(block.lines, target);
    if (!prompt) continue;
    const quote = block.lines.slice(block.lines.findIndex((line) => prompt.test(line))).join('\n');
    const entries = readEntries(block.lines, prompt);
    const previous = sessions.findLast((session) => 'entries' in session);
    const words = lead.trim().slice(-300);
    lead = '';
    if (showsAFault.test(words) || entries.some(({ output }) => output[0]?.startsWith('Traceback ('))) {
      sessions.push({ quote, reason: 'it seems to show the fault, and not what is wanted', illustrates: true });
      continue;
    }
    if (illustrates.test(words)) {
      sessions.push({ quote, reason: 'it is given as an illustration', illustrates: true });
      continue;
    }
    const last = entries.at(-1);
    const unclear = last && block.kind === 'text' && endIsUnclear(last, blocks[index + 1], target) ? last : undefined;
    const told = unclear && {
      quote: `$ ${unclear.command}\n${unclear.output.join('\n')}`,
      reason: 'it is unclear where its output ends; put it in a fenced block',
    };
    if (unclear) entries.pop();
    const onlyFiles = previous?.entries.every(({ command }) => command.startsWith('cat '));
    const onlyLooks = entries.every(({ command }) => /^(?:cat \S+|echo \$\?)$/.test(command));
    const goesOn = /\b(?:then|after(?:wards)?|next|now|later|continu\w+)\b/i.test(words) || words === '';
    const sharesState = previous && traits.keepsState && typeof toScript(previous.entries, target) !== 'string';
    if (previous && (onlyFiles || (goesOn && (onlyLooks || (sharesState && !broken))))) {
      previous.entries.push(...entries);
      previous.quote += `\n${quote}`;
    } else if (sharesState) {
      broken = true;
      sessions.push({ quote, reason: 'it may start afresh, or from where the transcript before it ended' });
    } else sessions.push({ quote, entries });
    if (told && unclear.output.length > 0 && !unclear.command.startsWith('cat ')) sessions.push(told);
  }
  return sessions;
}

/** Without a fence or an indent, prose can follow the output, and an empty line can be part of it. */
function endIsUnclear({ command, output }: Entry, next: Block | undefined, target: Target): boolean {
  const unspaced = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}\p{Script=Hangul}]/u;
  const isSentence = (line: string): boolean =>
    /[。！？]$/.test(line) ||
    (unspaced.test(line) && !unspaced.test(command + output[0])) ||
    (/^[\p{Lu}`¿¡]/u.test(line) && /[.:!?]$/.test(line) && line.split(' ').length > 3);
  if (output.slice(1).some(isSentence)) return true;
  if (next?.kind !== 'text' || promptOf(next.lines, target)) return false;
  const text = next.lines.join(' ');
  return !/^(?:#|[-*] )|[.:!?。：！？]$/.test(text) && text.split(' ').length < 8;
}
