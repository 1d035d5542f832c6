import type { CheckResult } from '../../core/evidence.js';
import type { Coverage } from '../../toolchains/language.js';
import { partsOf } from '../parts.js';
import type { Mutant } from './mutants.js';
import { reaches } from './runners.js';
import type { Stage } from './stage.js';

/** Which parts' tests run which lines. A trace covers only some of a part's tests, so it guides the search and rules nothing out. */
export interface Reach {
  /** Its tests run the fault's line, or nothing is known. */
  runs(part: number, mutant: Mutant): boolean;
  /** They get to the fault's block, at least. */
  mayReach(part: number, mutant: Mutant): boolean;
  /** How much likelier than another this fault is to be the part's own: the fewer parts get there, the more so. */
  weight(part: number, mutant: Mutant): number;
}

interface Traced {
  traces: Map<number, Coverage>;
  /** The tests that were seen to pass without those of other parts. */
  selfReliant: Set<string>;
  /** The time of the quickest run. */
  oneMs: number;
  /** The time of each test's run. */
  times: Map<string, number>;
}

const unreachedWeight = 0.02;
export const quickMs = 2000;
const tracingShare = 0.4;

/** Runs a few tests of each part by themselves. It ends at once where nothing can be traced, as in a bundled app. */
export async function traceParts(
  tests: CheckResult[],
  run: (some: CheckResult[], coverage: Coverage) => Promise<CheckResult[]>,
  stage: Stage,
): Promise<Traced> {
  const traced: Traced = {
    traces: new Map(),
    selfReliant: new Set(),
    times: new Map(),
    oneMs: Number.POSITIVE_INFINITY,
  };
  const untilMs = stage.leftMs() * (1 - tracingShare);
  const done = new Map<string, Coverage>();
  for (const part of new Set(tests.flatMap(partsOf))) {
    const own = tests.filter((one) => partsOf(one).includes(part));
    const narrowest = own.toSorted((a, b) => partsOf(a).length - partsOf(b).length);
    const some = narrowest.slice(0, traced.oneMs < quickMs ? 2 : 1);
    const key = some.map(({ id }) => id).join('\n');
    const coverage = done.get(key) ?? new Map();
    if (!done.has(key)) {
      const began = performance.now();
      for (const { id, status } of await run(some, coverage)) if (status === 'pass') traced.selfReliant.add(id);
      const ms = performance.now() - began;
      for (const { id } of some) traced.times.set(id, ms);
      traced.oneMs = Math.min(traced.oneMs, ms);
      done.set(key, coverage);
    }
    if (coverage.size > 0) traced.traces.set(part, coverage);
    if (traced.traces.size === 0 || stage.leftMs() < untilMs) break;
  }
  return traced;
}

export function reachOf(traces: Map<number, Coverage>): Reach {
  const runs = (part: number, { path = '', line = 0 }: Mutant): boolean =>
    traces.get(part)?.get(path)?.has(line) ?? true;
  return {
    runs,
    mayReach: (part, mutant) => reaches(traces.get(part), mutant),
    weight(part, mutant) {
      if (!traces.has(part)) return 1;
      if (!runs(part, mutant)) return unreachedWeight;
      return traces.size / [...traces.keys()].filter((other) => runs(other, mutant)).length;
    },
  };
}
