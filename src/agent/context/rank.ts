import type { Focus } from '../../core/repository.js';
import type { Files } from '../../core/snapshot.js';
import { languageOfPath } from '../../toolchains/index.js';
import { mentionedFiles } from './frames.js';
import { isTestPath, symbolsOf } from './map.js';

/** Only this many files are looked at closely, and this many are kept. */
const [shortlist, kept] = [150, 40];
const passageLines = 20;

const generated = /(?:^|\/)(?:[\w-]*[.-]lock(?:\.\w+)?|go\.sum)$|\.(?:min\.\w+|map|svg|snap)$/;
const aside = /(?:^|\/)(?:dist|build|_?vendor|third_party|docs?|examples?|bench(?:marks?)?)\/|\.d\.[cm]?ts$|\.pyi$/;

export function isGenerated(path: string): boolean {
  return generated.test(path);
}

/** How likely a file is to be the one to change, before the request is read. */
function prior(path: string): number {
  // The spec and its cases repeat the words of every request, and are never what it is about.
  if (isGenerated(path) || /^(?:SPEC\.md|tests?\/(?:cases\.json|test_cases\.py|cases\.test\.mjs))$/.test(path))
    return 0.02;
  // A program's entry has the words of every report, since it prints what the user sees.
  if (/^main\.\w+$/.test(path)) return 0.5;
  return (languageOfPath(path) ? 1 : 0.35) * (isTestPath(path) ? 0.35 : 1) * (aside.test(path) ? 0.5 : 1);
}

/**
 * The files that a request most likely concerns, each with the line that matters. Every file is scored by BM25;
 * the best of them also by their path, the symbols that they define, quoted text, and the frames of a stack trace.
 */
export function rankProject(files: Files, request: string): Focus[] {
  const count = termCounter(termsOf(request));
  const counted = [...files].map(([path, text]) => ({ path, text, counts: count(text) }));
  const spread = new Map<string, number>();
  for (const { counts } of counted) for (const term of counts.keys()) spread.set(term, (spread.get(term) ?? 0) + 1);
  const weight = (term: string): number => Math.log(1 + files.size / ((spread.get(term) ?? 0) + 0.5));
  const weigh = (text: string): number => sum([...count(text).keys()].map(weight));
  const meanLength = sum(counted.map(({ text }) => text.length)) / files.size || 1;

  const mentions = mentionedFiles(request, files);
  const rough = counted
    .map(({ path, text, counts }) => {
      const damping = 1.2 * (0.25 + (0.75 * text.length) / meanLength);
      const body = sum([...counts].map(([term, times]) => (weight(term) * times * 2.2) / (times + damping)));
      return { path, text, likely: prior(path), score: body + 2 * weigh(path.replace(/\.\w+$/, '')) };
    })
    .sort((a, b) => b.score * b.likely - a.score * a.likely);
  const named = new Set(mentions.map(({ path }) => path));
  const close = rough
    .filter(({ path }, rank) => rank < shortlist || named.has(path))
    .map((file) => ({ ...file, symbols: symbolsOf(file.path, file.text) }));
  const unit = Math.max(1, ...close.map(({ score }) => score));

  // Each clue is worth a share of the best score, divided among the files that it points to.
  const clues = new Map<string, { bonus: number; line?: number }>();
  const credit = (places: { path: string; line?: number }[], share: number): void => {
    for (const { path, line } of places) {
      const earlier = clues.get(path);
      clues.set(path, { bonus: (earlier?.bonus ?? 0) + (share * unit) / places.length, line: earlier?.line ?? line });
    }
  };
  const firstMentions = mentions.filter(({ path }, at) => mentions.findIndex((one) => one.path === path) === at);
  for (const [depth, mention] of firstMentions.entries()) {
    // The file that starts a program is named in any report, wherever the fault is.
    const starts = /(?:^|\/)(?:main|index|cli|app)\.\w+$/.test(mention.path);
    credit([mention], mention.line ? 3 / (depth + 1) : starts ? 0.05 : 1.5 / prior(mention.path));
  }
  for (const phrase of phrasesOf(request)) {
    const holders = close.filter(({ path, text }) => prior(path) >= 0.5 && text.includes(phrase));
    credit(
      holders.map(({ path, text }) => ({ path, line: text.slice(0, text.indexOf(phrase)).split('\n').length })),
      0.5,
    );
  }
  const identifiers = identifiersOf(request);
  const defined = close.flatMap(({ path, symbols }) =>
    symbols.filter(({ name }) => identifiers.has(name)).map((symbol) => ({ path, ...symbol })),
  );
  for (const name of new Set(defined.map((symbol) => symbol.name)))
    credit(
      defined.filter((symbol) => symbol.name === name),
      0.5,
    );

  return close
    .map(({ path, text, score, symbols }) => {
      const own = weigh(symbols.map(({ name }) => name).join(' '));
      return { path, text, score: (score + own + (clues.get(path)?.bonus ?? 0)) * prior(path) };
    })
    .sort((a, b) => b.score - a.score)
    .slice(0, kept)
    .map(({ path, text, score }) => ({
      path,
      line: clues.get(path)?.line ?? bestLine(text, weigh),
      score: Math.round(score * 100) / 100,
    }));
}

/** The middle of the passage that has the most of the request's words. */
function bestLine(text: string, weigh: (text: string) => number): number {
  const lines = text.split('\n');
  let best = { line: 1, score: 0 };
  for (let from = 0; from < lines.length; from += passageLines / 2) {
    const score = weigh(lines.slice(from, from + passageLines).join('\n'));
    if (score > best.score) best = { line: Math.min(lines.length, from + passageLines / 2), score };
  }
  return best.line;
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

const filler = new Set(
  `the and for are but not you all any can had has have her his its our out was were who why how what when where which
  with this that these those they them then than there their from into just like also only some such very will would should
  could been being does did doesn don isn didn get gets got use used using want need please now still instead after before
  about because while even here one two too way give gives make makes seem seems expect expected example`.split(/\s+/),
);
const mostTerms = 80;
const mostPhrases = 20;

/** A word's start, so that "parsing" finds "parse" and "parser". */
function stemOf(word: string): string {
  const stem = word.replace(/(?:ations?|ings?|ies|ied|ers?|ed|es|ly|[sey])$/, '').replace(/([^aeiouls])\1$/, '$1');
  return stem.length >= 4 ? stem : word.replace(/(?<=...)(?<!s)s$/, '');
}

/** The stems of a request's telling words, with identifiers taken apart. */
export function termsOf(request: string): string[] {
  const spaced = request.replace(/([a-z\d])([A-Z])/g, '$1 $2').toLowerCase();
  const words = (spaced.match(/\p{L}{3,40}/gu) ?? []).filter((word) => !filler.has(word));
  return [...new Set(words.map(stemOf))].slice(0, mostTerms);
}

/** Counts the terms that start a word, or a part of an identifier, in a text. */
export function termCounter(terms: string[]): (text: string) => Map<string, number> {
  const pattern = new RegExp(terms.toSorted((a, b) => b.length - a.length).join('|') || '(?!)', 'gi');
  const isLower = (code: number): boolean => code >= 97 && code <= 122;
  const isUpper = (code: number): boolean => code >= 65 && code <= 90;
  return (text) => {
    const counts = new Map<string, number>();
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const [before, first] = [text.charCodeAt(match.index - 1), text.charCodeAt(match.index)];
      const opens = isUpper(first) && (isLower(before) || isLower(text.charCodeAt(match.index + 1)));
      if ((isLower(before) || isUpper(before)) && !opens) continue;
      const term = match[0].toLowerCase();
      counts.set(term, (counts.get(term) ?? 0) + 1);
    }
    return counts;
  };
}

/** The words that are written as code: called, quoted, dotted, or in a case that prose does not have. */
export function identifiersOf(request: string): Set<string> {
  const words = [...request.matchAll(/[A-Za-z_$][\w$]*/g)].filter(({ 0: word, index }) => {
    const [before, after] = [request[index - 1] ?? '', request[index + word.length] ?? ''];
    return /_|[a-z][A-Z]/.test(word) || /[.`]/.test(before) || /[(`]/.test(after);
  });
  return new Set(words.map(([word]) => word));
}

/** Quoted text and error messages, which may stand in the code word for word. */
export function phrasesOf(request: string): string[] {
  const quoted = request.matchAll(/"([^"\n]{8,200})"|`([^`\n]{8,200})`|(?:Error|Exception): ([^\n'"\d:(]{8,200})/g);
  return [...new Set([...quoted].map(([, a, b, c]) => (a ?? b ?? c ?? '').trim()))].slice(0, mostPhrases);
}
