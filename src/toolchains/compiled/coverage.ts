import type { Files } from '../../core/snapshot.js';
import type { Coverage, Trace } from '../language.js';

export const untraced: Trace = { env: {}, read: async () => new Map() };

/**
 * The lines that may have run, from those that a tool counted as missed. A line wrongly taken for unreached would hide
 * a fault from the tests that notice it, so two kinds are kept: one without a counter, such as a constant's, and one
 * that leaves by an exit or an exception before its counter, as a call of a function named in `ran` may.
 */
export function allBut(missed: Map<string, Set<number>>, files: Files, ran: Set<string>): Coverage {
  const mayLeave = (text: string): boolean =>
    [...text.matchAll(/(\w+)\(/g)].some(([, name = '']) => name === 'exit' || ran.has(name));
  return new Map(
    [...missed].flatMap(([path, own]) => {
      const lines = files.get(path)?.split('\n');
      const kept = lines?.flatMap((text, at) => (own.has(at + 1) && !mayLeave(text) ? [] : at + 1));
      return kept ? [[path, new Set(kept)]] : [];
    }),
  );
}

/** A test command's line, which first reads the script that this variable names, if a trace has set it. */
export const tracedBy = (variable: string, line: string): string =>
  `[ -z "$${variable}" ] || . "$${variable}"\n${line}`;
