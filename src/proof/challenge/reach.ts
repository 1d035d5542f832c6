import type { Coverage } from '../../toolchains/language.js';
import type { Mutant } from './mutants.js';
import { reaches } from './runners.js';

/** Which parts' tests run which lines. A trace covers only some of a part's tests, so it guides the search and rules nothing out. */
export interface Reach {
  isKnown(mutant: Mutant): boolean;
  mayReach(part: number, mutant: Mutant): boolean;
  /** How much likelier than another this fault is to be the part's own: the fewer parts get there, the more so. */
  weight(part: number, mutant: Mutant): number;
}

const unreachedWeight = 0.02;

export function reachOf(traces: Map<number, Coverage>): Reach {
  const mayReach = (part: number, mutant: Mutant): boolean => reaches(traces.get(part), mutant);
  return {
    isKnown: ({ path = '' }) => [...traces.values()].some((coverage) => coverage.has(path)),
    mayReach,
    weight(part, mutant) {
      if (!traces.has(part)) return 1;
      if (!mayReach(part, mutant)) return unreachedWeight;
      return traces.size / [...traces.keys()].filter((other) => mayReach(other, mutant)).length;
    },
  };
}
