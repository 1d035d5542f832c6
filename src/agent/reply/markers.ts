import { visibleRanges } from '../../core/thinking.js';
import { readBlocks } from './blocks.js';
import { type Line, splitLines } from './lines.js';
import { isSourceTag } from './names.js';

/** The reply without its reasoning. */
export function visibleText(text: string): string {
  const ranges = visibleRanges(text);
  const visible = ranges.map(([start, end]) => text.slice(start, end)).join('');
  return visible.length === text.length ? text : visible.trimStart();
}

interface Marker {
  start: number;
  end: number;
}

const instruction =
  /\b(?:with|write|say|reply|respond|answer|use|using|type|output|the|an?|by|as|marker|tag|send|add)[\s"'`*]*$/i;

/** The markers that are used, not spoken of: those that begin a line or a sentence, or that end the line. */
function infoMarkers(text: string, prose: Line[]): Marker[] {
  return prose.flatMap((line) => {
    const match = /[*`]{0,3}<INFO>(?:[*`]{1,3}(?=[\s:]|$))?:?/i.exec(line.text);
    if (!match) return [];
    const before = line.text.slice(Math.max(0, match.index - 80), match.index);
    const after = line.text.slice(match.index + match[0].length);
    const begins = /^[\s>#*_-]*$/.test(before) || /[.!?。][\s*]*$/.test(before);
    const conditional = /\b(?:if|when|once|until|unless|not|cannot|will|would|should)\b|n't/i.test(
      before.split(/[.!?] /).at(-1) ?? '',
    );
    const ends =
      !conditional &&
      !instruction.test(before) &&
      (/:[\s*]*$/.test(before) || /^\s*(?:[\w*`]+[.!]?)?\s*$|<\/INFO>\W*$/i.test(after.slice(0, 400).trim()));
    const subject = /^ (?:is|marks|means|marker|tag) /.test(after);
    if (subject || !(begins || ends)) return [];
    const start = text.indexOf(match[0], line.start + match.index);
    return [{ start, end: start + match[0].length }];
  });
}

function plainText(text: string): string {
  // Small models drop the marker's brackets. Further down, such a line may be quoted from a log.
  return visibleText(text)
    .replaceAll('\r\n', '\n')
    .replace(/^\s*INFO:/, '<INFO>');
}

/** Takes off emphasis that wraps the marker and the solution together, or the solution alone. */
function unwrap(solution: string, marker: string): string {
  const text = solution.trim();
  const opened = /^([*`]+)<INFO>:?$/i.exec(marker)?.[1];
  const inner = opened ? text.replace(opened, '') : text;
  return (/^(\*\*|`)([^*`\n]+)\1$/.exec(inner)?.[2] ?? inner).trim();
}

/** What each marker marks: the text up to its closing tag or the next marker. */
function readMarked(reply: string): { marked: string[]; before: string } {
  const text = plainText(reply);
  const markers = infoMarkers(text, readBlocks(splitLines(text)).prose);
  const marked = markers.map(({ start, end }, index) => {
    const [solution = ''] = text.slice(end, markers[index + 1]?.start).split(/(?:(?<=\s)[*`]{1,2})?<\/INFO>/i);
    return unwrap(solution, text.slice(start, end));
  });
  return { marked, before: markers[0] ? text.slice(0, markers[0].start).trim() : '' };
}

/** What follows `<INFO>`, or the text before a marker that comes last. Null if the reply marks no solution. */
export function readSolution(text: string): string | null {
  const { marked, before } = readMarked(text);
  const solutions = marked.filter((solution) => /[^\s.]/.test(solution));
  return solutions.findLast((solution) => !saysFinished(solution)) ?? solutions.at(-1) ?? (before || null);
}

function saysFinished(solution: string): boolean {
  const [first = ''] = solution.split('\n');
  const rest = /^[\s"'*`_]*finished[*`"'_]*(.*)$/i.exec(first)?.[1];
  return rest !== undefined && /^\s*(?:$|[.!,:;(–—-])/.test(rest) && !/\b(?:but|however|except)\b/i.test(rest);
}

/** Whether the reply says `<INFO> Finished`, wherever in it. */
export function isApproval(text: string): boolean {
  return readMarked(text).marked.some(saysFinished);
}

/** The question after a line that starts `<ASK>`. A reply that also carries files has answered, so it asks nothing. */
export function readQuestion(reply: string): string | null {
  const text = plainText(reply);
  const { blocks, prose } = readBlocks(splitLines(text));
  const marker = /^[\s>#-]*([*`]{0,3})<ASK>(?:\1(?=[\s:]|$))?:?/i;
  const line = prose.find((each) => marker.test(each.text));
  if (!line) return null;
  const from = line.start + (marker.exec(line.text)?.[0].length ?? 0);
  // A few lines of code inside the question are a part of it.
  const carriesFile = blocks.some(
    ({ name, isEdit, tag, body }) =>
      name || isEdit || (isSourceTag(tag) && (body.length > 5 || (body[0]?.start ?? 0) < from)),
  );
  if (carriesFile) return null;
  const [question = ''] = text.slice(from).split(/<\/ASK>|\n<INFO>/i);
  return (
    question
      .replace(/^<ASK> ?/gim, '')
      .trim()
      .replace(/(?<=\?)\*\*$/, '') || null
  );
}

/** What follows "Not tested:" on its line, or in the bullets under it. */
export function readUntested(text: string): string[] {
  return [...text.matchAll(/(?:^[-* ]*|(?<=\. ))Not tested\**:\**(?: *((?:\n *[-*] .+)+)|(.+))/gim)]
    .flatMap(([, bullets, line = '']) => bullets?.split(/\n *[-*] /) ?? line)
    .map((one) => one.trim())
    .filter((one) => one !== '' && !/^(?:nothing|none|n\/a)\W*$/i.test(one));
}
