import { sentencesOf, splitBlocks } from './blocks.js';
import { fieldLabel } from './pairs.js';

const maxParts = 20;
const bullet = /^\s*(?:[-*+•]|\d+[.)])\s+/;
const pleasantry =
  /^(?:(?:hi|hello|hey|dear)\b[^.!?]{0,20}[.!,]?$|(?:many )?thanks?\b|cheers\b|regards\b|good luck\b|(?:can|could) you help(?: me)?\?|any help\b)/i;
const example = /^(?:for example|for instance|e\.g\.|examples?\b|samples?\b[^.]{0,20}:|expected:)/i;

/** The things that a requirement asks for: its sentences and bullets, in its own words. */
export function splitParts(requirement: string): string[] {
  const sentences = splitBlocks(requirement)
    .filter(({ kind, lines }) => kind === 'text' || (kind === 'indented' && bullet.test(lines[0] ?? '')))
    .flatMap(({ lines }) => itemsOf(lines))
    .filter((text) => !pleasantry.test(text) && !example.test(text) && /\p{L}/u.test(text))
    .filter((text) => !(text.endsWith(':') && text.split(' ').length < 4));
  const parts = [...new Set(sentences)];
  // Neighbours are joined rather than dropped, so that nothing that was asked for goes unreported.
  const groups = Math.min(parts.length, maxParts);
  const start = (group: number): number => Math.floor((group * parts.length) / groups);
  return Array.from({ length: groups }, (_, group) => parts.slice(start(group), start(group + 1)).join(' '));
}

function itemsOf(lines: string[]): string[] {
  const end = lines.findIndex((line) => line.startsWith('$ ') || (fieldLabel.test(line) && !describesField(line)));
  const items: string[] = [];
  for (const line of lines.slice(0, end < 0 ? undefined : end)) {
    if (/^(?:#+ |\||\[[^\]]+\]: )/.test(line)) continue;
    if (bullet.test(line) || items.length === 0) items.push(line.replace(bullet, '').trim());
    else items[items.length - 1] += ` ${line.trim()}`;
  }
  return items.flatMap(sentencesOf);
}

function describesField(line: string): boolean {
  return /^\s*(?:an?|the|one|each|their) \w+/i.test(line.replace(fieldLabel, ''));
}
