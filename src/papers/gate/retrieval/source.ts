import type { PackageStatus } from '../../../core/evidence.js';
import type { Passage, Query } from '../events.js';
import { clip } from './summary.js';

export interface SearchOptions {
  /** The third-party packages of the code in question. */
  packages: PackageStatus[];
  signal: AbortSignal;
}

export interface Source {
  /** For the notice when it fails, such as `the installed libraries`. */
  name: string;
  /** Short passages, best first. It may throw. */
  search(query: Query, options: SearchOptions): Promise<Passage[]>;
  close?(): Promise<void>;
}

/** A library speaks of the very version that will run, and a web page of any. */
const trust: Record<Passage['source'], number> = { library: 3, docs: 2.5, experience: 1.2, web: 1.1 };

/** Less than this of a passage tells nothing. */
const shortestUseful = 40;

/** Merges the sources' lists, each best first, into at most `maxChars` of titles and text. */
export function rankWithin(lists: Passage[][], maxChars: number): Passage[] {
  const ranked = lists
    .flatMap((list) => list.map((passage, at) => ({ passage, score: trust[passage.source] / (at + 1) })))
    .sort((a, b) => b.score - a.score);
  const kept: Passage[] = [];
  let room = maxChars;
  for (const { passage } of ranked) {
    if (kept.some(({ text }) => text.includes(passage.text))) continue;
    const space = room - passage.title.length;
    // Only the best passage is worth cutting: after it, a whole one that fits is better.
    if (passage.text.length > space && (kept.length > 0 || space < shortestUseful)) continue;
    const text = clip(passage.text, space);
    kept.push({ ...passage, text });
    room = space - text.length;
  }
  return kept;
}
