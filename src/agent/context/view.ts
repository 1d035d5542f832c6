import { posix } from 'node:path';
import type { ModelProfile } from '../../core/model.js';
import type { Files } from '../../core/snapshot.js';
import { languageOfPath } from '../../toolchains/index.js';
import { isTestPath, renderMap } from './map.js';
import { abridge } from './passages.js';

/** However large the window, more code than this costs money and buries what matters. */
const mostTokens = { weak: 2500, capable: 24_000 };
/** A model with tools reads what else it needs, and pays for the first prompt again in every turn. */
const withTools = { tokens: 10_000, files: 4, mapChars: 2000, likeness: 0.8, smallTokens: 500 };
const codeShare = 0.55;
const mostFiles = 12;
const abridgedShares = [0.4, 0.25, 0.2, 0.15];
const leastTokens = 300;
/** Two files of this size together are as much as a weak model can write out in one reply. */
const mostChoiceTokens = 1200;

export interface Place {
  path: string;
  line?: number;
  /** Set where only the ranking speaks for the file. */
  score?: number;
}

interface Interest {
  request: string;
  /** The likeliest first. */
  places: Place[];
  /** The first place was chosen for the model, which gets no other choice. */
  aimed: boolean;
  editTests: boolean;
  tools: boolean;
}

/** What one dialogue sees of a project. */
export interface View {
  /** Whole or abridged. */
  files: Files;
  focus: Place[];
  /** The next likeliest files, with what they define. */
  map: string;
  /** A file that may have to change is abridged, so it cannot be sent whole. */
  edits: boolean;
  /** The largest other file that a weak model could write beside the likeliest. If there is one, it may choose. */
  alternative: string;
}

/** Code takes about a token for every three characters. Only for planning: prompts are counted. */
export function roughTokens(text: string): number {
  return Math.ceil(text.length / 3);
}

/** Narrows a project of any size: some files in full, and a map of the next likeliest. */
export function narrowed(all: Files, interest: Interest, { window, strength }: ModelProfile): View {
  const { request, aimed, editTests, tools } = interest;
  const places = interest.places.filter(
    ({ path }, at) => all.has(path) && interest.places.findIndex((place) => place.path === path) === at,
  );
  const mayChange = (path: string): boolean => editTests || !isTestPath(path);
  const lead = places.find(({ path }) => mayChange(path));
  const focus = lead ? [lead, ...places.filter((place) => place !== lead)] : places;
  const room = Math.min(tools ? withTools.tokens : mostTokens[strength], window * codeShare - roughTokens(request));
  const least = Math.max(0, ...interest.places.map(({ score = 0 }) => score)) * withTools.likeness;
  // Code costs less to show than to be asked for, where the file is small or all of the code would fit.
  const isSmall = (path: string): boolean => roughTokens(all.get(path) ?? '') <= withTools.smallTokens;
  const isCode = (path: string): boolean => languageOfPath(path) !== null && mayChange(path);
  const fitsAll = [...all].reduce((sum, [path, text]) => sum + (isCode(path) ? roughTokens(text) : 0), 0) <= room;
  const near = focus
    .filter(
      ({ path, score = least }, rank) => rank === 0 || score >= least || (isCode(path) && (fitsAll || isSmall(path))),
    )
    .slice(0, withTools.files);
  const shares = tools && near.slice(1).every(({ path }) => isSmall(path)) ? [0.85] : abridgedShares;
  const files = fitting(all, tools ? near : focus.slice(0, mostFiles), request, room, shares);

  const first = lead?.path ?? '';
  const abridged = (path: string): boolean => files.get(path) !== all.get(path);
  const size = (path: string): number => roughTokens(files.get(path) ?? '');
  const [alternative = ''] = [...(strength === 'weak' && !aimed && !abridged(first) ? files.keys() : [])]
    .filter((path) => path !== first && mayChange(path) && !abridged(path))
    .filter((path) => size(first) + size(path) <= mostChoiceTokens)
    .sort((a, b) => size(b) - size(a));
  const neighbours = [...all.keys()].filter((path) => [posix.dirname(first), '.'].includes(posix.dirname(path)));
  const others = [...new Set([...focus.map(({ path }) => path), ...neighbours])].filter((path) => !files.has(path));
  return {
    files,
    focus: focus.flatMap((place) =>
      !files.has(place.path) ? [] : abridged(place.path) ? { path: place.path } : place,
    ),
    map: renderMap(all, others, Math.min(window / 6, tools ? withTools.mapChars : 6000)),
    edits: strength === 'weak' ? abridged(first) : [...files.keys()].some(abridged),
    alternative,
  };
}

/** Files go in whole while they fit. One of the first few that does not is abridged, to leave room for the next. */
function fitting(all: Files, focus: Place[], request: string, room: number, shares: number[]): Files {
  const files = new Map<string, string>();
  let left = room;
  for (const [rank, { path, line = 1 }] of focus.entries()) {
    const whole = all.get(path) ?? '';
    const share = Math.min(left, room * (shares[rank] ?? 0));
    const fits = roughTokens(whole) <= (rank === 0 ? left : Math.max(share, left / 2));
    if (!fits && rank > 0 && share < leastTokens) continue;
    const text = fits ? whole : abridge(path, whole, request, line, Math.max(share, leastTokens) * 3);
    files.set(path, text);
    left -= roughTokens(text);
  }
  return files;
}
