import type { Files } from '../../core/snapshot.js';

/**
 * The files that a report most likely concerns, for when not all of them fit a prompt: those that share its
 * rarer words, then the entry.
 */
export function rankFiles(files: Files, report: string, entry: string): { path: string }[] {
  const wanted = wordsOf(report);
  const shared = [...files].map(([path, text]) => ({
    path,
    words: [...wordsOf(`${path} ${text}`)].filter((word) => wanted.has(word)),
  }));
  const spread = new Map<string, number>();
  for (const word of shared.flatMap((file) => file.words)) spread.set(word, (spread.get(word) ?? 0) + 1);
  const ranked = shared
    .map(({ path, words }) => ({ path, score: words.reduce((sum, word) => sum + 1 / (spread.get(word) ?? 1), 0) }))
    .filter((file) => file.score > 0)
    .sort((a, b) => b.score - a.score);
  return [...ranked.slice(0, 3).map(({ path }) => ({ path })), { path: entry }];
}

export function wordsOf(text: string): Set<string> {
  const spaced = text.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase();
  return new Set(spaced.match(/\p{L}{3,}/gu));
}

/** Code takes about a token for every three characters. Only for planning: prompts are counted. */
export function roughTokens(text: string): number {
  return Math.ceil(text.length / 3);
}
