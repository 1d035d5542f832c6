import { type FileConfidence, matchLines, rankLines } from '../../../confidence/lines.js';
import { confidenceMapper } from '../../../confidence/of-run.js';
import { hashValue } from '../../../core/hash.js';
import type { Store } from '../../../journal/store.js';
import type { Selection } from './labels.js';

const leastSure = 5;

/** A revision that replaced or removed measured lines of code. */
export interface Fix {
  run: string;
  /** The program's measured lines of code before it, and how many of them it changed. */
  lines: number;
  changed: number;
  /** It changed one of the five least confident. */
  hit: boolean;
  /** How likely that is for five lines taken at random. */
  chance: number;
}

/** Does the confidence map point at what has to be mended? Each distinct fix in the journal is one trial. */
export async function fixesIn(store: Store, selection: Selection = {}): Promise<Fix[]> {
  const fixes = new Map<string, Fix>();
  for (const { run, chain, model } of await store.runs()) {
    if (chain !== (selection.chain ?? chain) || model !== (selection.model ?? model)) continue;
    const events = await store.events(run);
    const mapOf = confidenceMapper(events, store.blobs);
    for (const { parent, snapshot } of events.filter((event) => event.type === 'revision')) {
      const fix = assessFix((await mapOf(parent)).files, (await mapOf(snapshot)).files);
      if (fix) fixes.set(hashValue([parent, snapshot]), { run, ...fix });
    }
  }
  return [...fixes.values()];
}

function assessFix(before: FileConfidence[], after: FileConfidence[]): Omit<Fix, 'run'> | null {
  const survivors = new Map(
    before.map(({ path, lines }) => {
      const later = after.find((file) => file.path === path)?.lines ?? [];
      return [path, new Set(matchLines(lines, later))];
    }),
  );
  const wasChanged = rankLines(before).map(({ path, line }) => !survivors.get(path)?.has(line - 1));
  const [lines, changed] = [wasChanged.length, wasChanged.filter(Boolean).length];
  if (changed === 0) return null;
  let allMiss = 1;
  for (let drawn = 0; drawn < leastSure && allMiss > 0; drawn++) allMiss *= (lines - changed - drawn) / (lines - drawn);
  return { lines, changed, hit: wasChanged.slice(0, leastSure).includes(true), chance: 1 - allMiss };
}
