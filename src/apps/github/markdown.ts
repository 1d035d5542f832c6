import { clip, fenced } from '../../agent/template.js';

/** GitHub refuses a body of more than 65,536 characters. The rest is left for a closing line and a marker. */
const bodyRoom = 56_000;
const wordJoiner = '\u2060';

const printable = (text: string): string =>
  text.replace(/\r\n?/g, '\n').replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '');

/** GitHub finds mentions, references and links after it has undone escapes, so an invisible character breaks them. */
export function unlinked(text: string): string {
  return printable(text).replace(/[@#]|\bGH(?=-\d)|\bwww(?=\.)|:(?=\/\/)/gi, `$&${wordJoiner}`);
}

/** Somebody else's text as one line in which nothing is markup, but for plain code spans. */
export function inline(text: string, maxChars = 1000): string {
  const line = clip(printable(text), maxChars).replace(/\s+/g, ' ').trim();
  const escaped = (part: string): string =>
    unlinked(part).replace(/[\\`*_[\]<>&|~#$!=+]|^[-/]|(?<=^\d{1,9})[.)]/g, (char) => `&#${char.charCodeAt(0)};`);
  return line
    .split(/((?<!`)`[^`]+`(?!`))/)
    .map((part, index) => (index % 2 === 1 ? part : escaped(part)))
    .join('');
}

/** The same for text of several lines, in a fence that it cannot close. */
export function block(text: string, maxChars = 3000): string {
  return fenced(clip(printable(text), maxChars), 'text');
}

export function labelled(label: string, text: string): string {
  return text.trim().includes('\n') ? `**${label}**\n\n${block(text)}` : `**${label}** ${inline(text)}`;
}

/** How many of these paragraphs fit in one body. None is cut, which could leave a fence open. */
export function fitting(paragraphs: string[]): number {
  let size = 0;
  for (const [index, { length }] of paragraphs.entries()) {
    size += length + 2;
    if (size > bodyRoom) return index;
  }
  return paragraphs.length;
}
