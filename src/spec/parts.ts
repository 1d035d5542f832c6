import type { Case, CheckResult, Evidence, Part, PartClaim } from '../core/evidence.js';
import type { Files } from '../core/snapshot.js';
import type { SpecPart } from '../core/spec.js';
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

interface Assessment {
  parts: SpecPart[];
  files: Files;
  cases: Case[];
  evidence: Evidence;
  claims: PartClaim[];
}

export function assessParts({ parts, files, cases, evidence, claims }: Assessment): Part[] {
  const comparing = evidence.results.filter(({ compares }) => compares);
  const transcripts = new Map(
    cases.map(({ id, steps }) => [id, steps.map((s) => `${s.command}\n${s.stdout ?? ''}`).join('\n')]),
  );
  const code = [...files]
    .filter(([path]) => !/\.md$|(?:^|\/)(?:tests?\/|test_)|\.test\.\w+$/.test(path))
    .map(([, text]) => text.toLowerCase())
    .join('\n');

  return parts.map(({ text, number }) => {
    const claim = claims.findLast(({ part }) => part === number);
    const literals = literalsOf(text);
    const shows = ({ id }: CheckResult, words: string[]): boolean => inOrder(transcripts.get(id) ?? '', words);
    const bearing = comparing.filter((result) => literals.some((words) => shows(result, words)));
    const passing = bearing.filter(({ status }) => status === 'pass');
    const allShown = literals.length > 0 && literals.every((words) => passing.some((result) => shows(result, words)));
    const claimed = comparing.filter(({ id }) => claim?.present && claim.checks.includes(id));
    const support = [...claimed, ...(allShown ? passing : [])].filter(({ status }) => status === 'pass');
    const disputed = [...claimed, ...bearing].some(({ status }) => status === 'fail');

    if (claim?.present === false) return { text, status: 'missing', checks: [] };
    if (support.length > 0 && !disputed) {
      return { text, status: 'confirmed', checks: [...new Set(support.map(({ id }) => id))] };
    }
    const inCode = literals.filter((words) => words.every((word) => code.includes(word.toLowerCase())));
    if (claim?.present || (literals.length > 0 && inCode.length === literals.length)) {
      return { text, status: 'untested', checks: [] };
    }
    const nowhere = literals.length > 0 && !literals.flat().some((word) => code.includes(word.toLowerCase()));
    return {
      text,
      status: nowhere && passing.length === 0 && mustBeSpelt(text) ? 'missing' : 'unassessed',
      checks: [],
    };
  });
}

/** The fixed words of each backticked command or output, without its slots, numbers and file names. */
function literalsOf(text: string): string[][] {
  return [...text.matchAll(/`([^`]+)`/g)]
    .map(([, literal = '']) =>
      literal.replace(/^(?:\$ )?(?:python3?|node) |<[^>]{0,40}>|\{[^}]{0,40}\}|\[[^\]]{0,40}\]/g, ' '),
    )
    .map((literal) => literal.split(/\s+/).filter((word) => !/\w\.\w/.test(word)))
    .map((words) => words.flatMap((word) => word.match(/[\p{L}\d_]+/gu) ?? []))
    .map((words) => words.filter((word) => word.length > 1 && !/\d/.test(word) && word !== word.toUpperCase()))
    .filter((words) => words.join('').length > 2);
}

/** The part gives a command or a message, which code has to spell out, and not a sample of data or a ban. */
function mustBeSpelt(text: string): boolean {
  const gives = /^`|\b(?:prints?|says?|shows?|command|option|flag|route|endpoint)\b[^`]{0,12}`/i.test(text);
  return (
    gives && !/\b(?:like|such as|example|e\.g|never|not|don't|without|becomes?)\b/i.test(text.replace(/`[^`]*`/g, ''))
  );
}

function inOrder(transcript: string, words: string[]): boolean {
  return transcript.split('\n').some((line) => {
    let found = 0;
    for (const word of line.match(/[\p{L}\d_]+/gu) ?? []) if (word === words[found]) found++;
    return found === words.length;
  });
}
