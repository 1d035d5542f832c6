import type { UncheckedExample } from '../core/spec.js';
import type { Target } from '../core/task.js';
import { type Block, sentencesOf } from './blocks.js';
import { callsOf, exercises, programArguments } from './shell.js';
import { isTemplateCommand, promptOf } from './transcript.js';

const arrow = /^(.*?)(?:^|\s)(?:(?:#|\/\/) ?(?:=>|->|→|(?:prints|outputs?|returns):?)|=>|->|→) +(\S.*)$/;

/** A line such as `add 3 4  # => 7` as its two halves. The first is empty where the result has a line of its own. */
export function splitAtArrow(line: string): [code: string, result: string] | undefined {
  const [, code = '', result] = line.length > 1000 ? [] : (arrow.exec(line) ?? []);
  return result === undefined || (!code.trim() && !/^\s*(?:#|\/\/)/.test(line))
    ? undefined
    : [code.trim(), result.trim()];
}

/** Commands whose results stand after arrows, as a transcript. */
function withoutArrows(lines: string[], target: Target): string[] {
  const runs = (line: string): boolean => !line.includes('`') && exercises(line.replace(/^\$ /, ''), target);
  return lines.flatMap((line, at) => {
    const [code, result] = splitAtArrow(line) ?? [];
    const prompted = (command: string): string => `$ ${command.replace(/^\$ /, '')}`;
    if (code === '' && result && (runs(lines[at - 1] ?? '') || splitAtArrow(lines[at - 1] ?? '')?.[0] === ''))
      return result;
    // Without a comment sign, an arrow after a prompt may be an argument.
    const isResult = code && result && runs(code) && (/ #/.test(line) || !line.startsWith('$ '));
    if (isResult && !/^(["']).*\1$/.test(result)) return [prompted(code), result];
    return runs(line) && splitAtArrow(lines[at + 1] ?? '')?.[0] === '' ? prompted(line) : line;
  });
}

const givesOutput =
  /^(?:,? ?(?:which |it |this )?(?:(?:should|must|will) )?(?:prints?|outputs?|gives?)(?: exactly)?|\W*(?:expected )?output\W*):\W*$/i;

/** Rewrites the looser ways to show a command and its output as transcripts. */
export function asTranscripts(given: Block[], target: Target): Block[] {
  const blocks = given.map((block) => ({ ...block, lines: withoutArrows(block.lines, target) }));
  for (const [at, block] of blocks.entries()) {
    const [before, lead] = [blocks[at - 2], blocks[at - 1]];
    if (block.kind === 'text' || lead?.kind !== 'text' || promptOf(block.lines, target)) continue;
    const sentence = sentencesOf(lead.lines.join(' ')).at(-1) ?? '';
    const [, inline, rest = sentence] = /^(?:for example,? |running )?`([^`]+)`(.*)/i.exec(sentence) ?? [];
    const above = before?.kind !== 'text' && before?.lines.length === 1 && lead.lines.length === 1 ? before : undefined;
    const command = (inline ?? above?.lines[0] ?? '').replace(/^\$ /, '');
    if (!givesOutput.test(rest) || !exercises(command, target)) continue;
    block.lines = [`$ ${command}`, ...block.lines];
    if (!inline && above) above.lines = [];
    lead.lines = [lead.lines.join(' ').slice(0, -sentence.length)];
  }
  return blocks;
}

/** What looks like an example although no form has read it: a run with real values and a result, or values and an arrow. */
export function strayExamples(blocks: Block[], read: string[], target: Target): UncheckedExample[] {
  const reason = 'it is not in a form that can be read without a model';
  const isRead = (text: string): boolean => read.some((quote) => quote.includes(text.replace(/^(?:[-*]|\d+\.) /, '')));
  const hasValues = (command: string): boolean => {
    const args = callsOf(command).flatMap((call) => programArguments(call, target) ?? []);
    return !isTemplateCommand(command, args) && args.some((word) => /^-?\d|\s/.test(word));
  };
  return blocks.slice(0, 500).flatMap(({ kind, lines }) => {
    if (promptOf(lines, target)) return [];
    if (kind !== 'text') {
      const at = lines.findIndex(
        (line, index) => hasValues(line) && (/ # *-?\d/.test(line) || isOutput(lines[index + 1], target)),
      );
      return at < 0 || isRead(lines[at] ?? '') ? [] : [{ quote: lines.slice(at).join('\n'), reason }];
    }
    return lines
      .flatMap(sentencesOf)
      .filter((text) => text.length < 400 && !isRead(text))
      .flatMap((quote) => {
        const [, ...pieces] = quote.split(/[`|]/).map((piece) => piece.trim());
        const at = pieces.findIndex(hasValues);
        const hasResult =
          at >= 0 &&
          (/#.*\d/.test(pieces[at] ?? '') ||
            pieces.length > at + 3 ||
            /^\D{0,20}\d+\W*$/.test(pieces.slice(at + 1).join('')));
        const isPair = /^(?:[-*] )?-?\d[\d ,.-]* (?:->|→|=>) \S+$/.test(quote);
        return hasResult || isPair ? [{ quote, reason }] : [];
      });
  });
}

function isOutput(line: string | undefined, target: Target): boolean {
  return line !== undefined && /^[^\s#]/.test(line) && !exercises(line, target);
}
