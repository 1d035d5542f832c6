import type { CheckResult } from '../../core/evidence.js';
import { languageOfPath } from '../../toolchains/index.js';
import type { Round } from '../bench.js';
import { runTestFiles } from '../checks.js';
import { failAlike, failsAsStated } from '../compare.js';
import { partsOf } from '../parts.js';
import type { Credit } from './credit.js';
import type { Mutant } from './mutants.js';
import { bodyOf, nearestTo } from './nearness.js';
import { quickMs, reachOf, traceParts } from './reach.js';
import type { Stage, Staging } from './stage.js';

const turnsPerPart = 12;
/**
 * How many tests meet a fault: of the part that it is aimed at; of other open parts; and of any others, whose failure shows that
 * the fault is shared. `claimants` are the parts that meet a fault which its own part has missed.
 * A slow test that fails has mostly waited in vain, so few are run.
 */
const paces = {
  quick: { aimed: 2, along: 4, witnesses: 2, claimants: 20, choosyTurns: 6 },
  slow: { aimed: 1, along: 1, witnesses: 1, claimants: 4, choosyTurns: 2 },
};

/** The Tester's tests that pass and say which parts they test. */
export const testsOfParts = (results: CheckResult[]): CheckResult[] =>
  results.filter((one) => one.kind === 'test' && one.status === 'pass' && partsOf(one).length > 0);

/**
 * Finds, for each part, a fault that one of its tests notices. A file of tests that drive a program is too slow to run
 * whole on one fault after another, so a few tests of each part are traced, and then run on the fault nearest to them.
 */
export async function aimAtParts(
  round: Round,
  results: CheckResult[],
  mutants: Mutant[],
  stage: Stage,
  credit: Credit,
  builds: (mutant: Mutant) => Promise<boolean>,
): Promise<Mutant[]> {
  const sources = await round.workspace.read(round.request.suite.files);
  const caught = new Set<Mutant>();
  let tests = testsOfParts(results);
  const testsOf = (part: number): CheckResult[] => tests.filter((one) => partsOf(one).includes(part));
  const isOpen = (part: number): boolean => !testsOf(part).some(({ id }) => credit.of(id));
  const openParts = (): number[] => partsIn(tests).filter(isOpen);
  const soleTestsOf = (part: number): CheckResult[] => testsOf(part).filter((one) => partsOf(one).length === 1);

  /** The others are marked as skipped, which every runner understands. */
  async function run(some: CheckResult[], { edits = new Map(), ...staging }: Staging = {}): Promise<CheckResult[]> {
    const paths = [...new Set(some.flatMap(({ file }) => file ?? []))];
    for (const path of paths) {
      const others = results.filter(
        (one) => one.file === path && one.test && !some.some(({ id }) => id === one.id || id.startsWith(`${one.id}/`)),
      );
      const skipped = new Map(others.map(({ test = '' }) => [test, 'Not now']));
      const language = languageOfPath(path);
      const text = await language?.skipTests?.(path, sources.get(path) ?? '', skipped);
      if (text) edits.set(path, (staging.coverage && language?.tracedTests?.(text)) || text);
    }
    const seen = await runTestFiles('test', paths, stage.with({ ...staging, edits }), false);
    return seen.filter(({ id }) => some.some((one) => one.id === id));
  }

  if (openParts().length === 0) return [];
  const { traces, selfReliant, oneMs, times } = await traceParts(
    tests,
    (some, coverage) => run(some, { coverage }),
    stage,
  );
  const reach = reachOf(traces);
  const pace = oneMs < quickMs ? paces.quick : paces.slow;
  // Enough for each test to wait in vain for something, and an end to a fault that never ends.
  const capFor = (some: CheckResult[]): number =>
    some.reduce((sum, { id }) => sum + (times.get(id) ?? oneMs) + 6000, 2 * oneMs);
  const runOn = (mutant: Mutant, some: CheckResult[]): Promise<CheckResult[]> =>
    run(some, { edits: mutant.edits(), capMs: capFor(some) });

  /** Gives the tests that fail on it, or none if it only keeps the program from starting. */
  async function failing(some: CheckResult[], mutant: Mutant): Promise<CheckResult[]> {
    const seen = await runOn(mutant, some);
    if (stage.leftMs() <= 0) return [];
    const failed = seen.filter(({ status }) => status === 'fail');
    credit.saw(mutant, idsOf(seen.filter(({ status }) => status !== 'not-run')), idsOf(failed));
    return failed.length === some.length && failAlike(failed) ? [] : failed;
  }

  async function confirm(some: CheckResult[], failed: CheckResult[], mutant: Mutant): Promise<void> {
    const stated = some.filter(({ id }) => failed.some((one) => one.id === id && failsAsStated(one, false)));
    if (stated.length === 0 || !(await builds(mutant))) return;
    // A test that is flaky, or needs one that was skipped, fails without the fault too.
    const again = stated.every(({ id }) => selfReliant.has(id)) ? stated : await run(stated);
    // Over many faults a flaky test is bound to fail on one, so where it is cheap the failure has to come again.
    const twice = again.length > 0 && oneMs < quickMs ? await runOn(mutant, stated) : [];
    for (const { id, status } of again) {
      if (status === 'pass' && !twice.some((one) => one.id === id && one.status === 'pass')) {
        credit.give(id, mutant);
        caught.add(mutant);
      } else tests = tests.filter((one) => one.id !== id);
    }
  }

  const nearest = nearestTo(round.after, mutants);
  const tried = new Map<Mutant, Set<string>>();
  const broad = new Set<Mutant>();
  const choosyUntilMs = stage.leftMs() * 0.6;
  for (let turn = 0; turn < turnsPerPart; turn++) {
    // A test of several parts may fail for another's sake, so while there is time, those of the part alone go first.
    const isChoosy = turn < pace.choosyTurns && stage.leftMs() > choosyUntilMs;
    const preferred = (part: number): CheckResult[] =>
      isChoosy && soleTestsOf(part).length > 0 ? soleTestsOf(part) : testsOf(part);
    const isWanting = (part: number): boolean => !preferred(part).some(({ id }) => credit.of(id));
    const chosen = (part: number): CheckResult[] => {
      const own = preferred(part);
      return [...own, ...own].slice(turn % own.length).slice(0, Math.min(pace.aimed, own.length));
    };
    for (const part of partsIn(tests)) {
      if (stage.leftMs() <= 0) return [...caught];
      const aimed = isWanting(part) ? chosen(part) : [];
      if (aimed.length === 0) continue;
      const text = aimed.map((one) => `${one.test}\n${bodyOf(one, sources)}`);
      const mutant = nearest(text.join('\n'), turn % 2 === 0, (one) => reach.weight(part, one)).find(
        (one) => !broad.has(one) && aimed.some(({ id }) => !tried.get(one)?.has(id)),
      );
      if (!mutant) continue;
      const oneOf = (other: number): CheckResult[] => chosen(other).slice(0, 1);
      const others = partsIn(tests).filter((other) => other !== part);
      const along = others.filter((other) => isWanting(other) && reach.runs(other, mutant)).slice(0, pace.along);
      const some = [...new Set([...aimed, ...along.flatMap(oneOf)])].filter(({ id }) => !tried.get(mutant)?.has(id));
      tried.set(mutant, new Set([...(tried.get(mutant) ?? []), ...idsOf(some)]));
      const witnesses = others
        .filter((other) => !partsIn(some).includes(other) && reach.mayReach(other, mutant))
        .toSorted((a, b) => Number(reach.runs(b, mutant)) - Number(reach.runs(a, mutant)))
        .slice(0, Math.max(0, pace.witnesses - along.length));
      const failed = await failing([...new Set([...some, ...witnesses.flatMap(oneOf)])], mutant);
      // A fault that stops most parts, such as one in signing in, says nothing of those that it was not aimed at.
      if (partsIn(failed).length > Math.max(2, partsIn(some).length / 2)) broad.add(mutant);
      await confirm(broad.has(mutant) ? aimed : some, failed, mutant);
    }
  }

  // Tests that have failed only along with those of other parts may look past their part, so they now meet its own code.
  for (const part of partsIn(tests).filter((one) => !isOpen(one))) {
    for (const mutant of credit.owed(part)) {
      if (stage.leftMs() <= 0 || !credit.owed(part).includes(mutant)) break;
      await confirm(testsOf(part), await failing(testsOf(part), mutant), mutant);
    }
    for (const mutant of credit.missed(part)) {
      if (stage.leftMs() <= 0 || credit.missed(part).length === 0) break;
      const others = partsIn(tests).filter((other) => other !== part && reach.runs(other, mutant));
      const some = [
        ...new Set(others.slice(0, pace.claimants).flatMap((other) => testsOf(other).slice(0, pace.aimed))),
      ];
      if (some.length > 0) await confirm(some, await failing(some, mutant), mutant);
    }
  }
  return [...caught];
}

const idsOf = (tests: CheckResult[]): string[] => tests.map(({ id }) => id);

const partsIn = (tests: CheckResult[]): number[] => [...new Set(tests.flatMap(partsOf))];
