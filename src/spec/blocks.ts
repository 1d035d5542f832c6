export interface Block {
  kind: 'fenced' | 'indented' | 'text';
  lines: string[];
  /** A fence's language tag. */
  tag: string;
  /** False for a fence that the text ended in. */
  closed: boolean;
}

const fence = /^(\s*)(`{3,}|~{3,})\s*([^`\s]*)[^`]*$/;
const indentOf = (line: string): number => line.length - line.trimStart().length;
const isIndented = (line: string): boolean => /^(?: {2,}|\t)\s*(?![-*+] |\d+[.)] )\S/.test(line);

/**
 * Splits text into fences, indented runs and paragraphs. Looser than Markdown, because people indent a
 * transcript by two spaces, or straight under a sentence.
 */
export function splitBlocks(text: string): Block[] {
  const lines = text.replace(/^\uFEFF/, '').split(/\r\n|\r|\n/);
  const blocks: Block[] = [];
  let at = 0;
  const take = (belongs: (line: string) => boolean): string[] => {
    const from = at;
    while (at < lines.length && belongs(lines[at] ?? '')) at++;
    return lines.slice(from, at);
  };
  while (at < lines.length) {
    const line = lines[at] ?? '';
    const [, margin = '', marks, tag = ''] = fence.exec(line) ?? [];
    if (marks) {
      at++;
      const body = take((next) => !(next.trim().startsWith(marks) && /^(?:`+|~+)$/.test(next.trim())));
      const closed = at++ < lines.length;
      blocks.push({ kind: 'fenced', lines: dedent(body, margin.length), tag: tag.toLowerCase(), closed });
    } else if (line.trim() === '') {
      at++;
    } else if (isIndented(line)) {
      const first = indentOf(line);
      // Right-aligned output may begin further in than it goes on.
      const belongs = (next: string): boolean =>
        indentOf(next) >= (lines[at - 1]?.trim() && !line.includes('$ ') ? Math.min(first, 2) : first);
      const body = take((next) => next.trim() === '' || (belongs(next) && !opensFence(next, line)));
      const width = body.reduce((least, next) => (next.trim() ? Math.min(least, indentOf(next)) : least), first);
      blocks.push({ kind: 'indented', lines: withoutTrailingBlanks(dedent(body, width)), tag: '', closed: true });
    } else {
      let transcript = false;
      const first = at;
      const body = take((next) => {
        transcript ||= next.startsWith('$ ');
        const startsCode = !transcript && (/^\s+\$ /.test(next) || (isIndented(next) && lines[at - 1]?.endsWith(':')));
        return at === first || (next.trim() !== '' && !fence.test(next) && !startsCode);
      });
      blocks.push({ kind: 'text', lines: body, tag: '', closed: true });
    }
  }
  return blocks;
}

function opensFence(line: string, first: string): boolean {
  return fence.test(line) && !first.trimStart().startsWith('$ ');
}

function dedent(lines: string[], width: number): string[] {
  return lines.map((line) => line.slice(Math.min(width, indentOf(line))));
}

export function withoutTrailingBlanks(lines: string[]): string[] {
  return lines.slice(0, lines.findLastIndex((line) => line.trim() !== '') + 1);
}

export function asText(lines: string[]): string {
  return lines.map((line) => `${line}\n`).join('');
}

/** Sentences of a paragraph. A full stop inside backticks, or after an abbreviation, ends none. */
export function sentencesOf(paragraph: string): string[] {
  const sentences: string[] = [];
  let from = 0;
  for (const match of paragraph.matchAll(/`[^`]*`|\b(?:e\.g|i\.e|vs)\.|([.!?]["')]?(?=\s+[^\s])|[。！？])/g)) {
    if (!match[1]) continue;
    sentences.push(paragraph.slice(from, match.index + match[0].length));
    from = match.index + match[0].length;
  }
  return [...sentences, paragraph.slice(from)].map((sentence) => sentence.trim()).filter(Boolean);
}
