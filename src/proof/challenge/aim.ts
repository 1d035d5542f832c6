import type { CheckResult } from '../../core/evidence.js';
import { languageOfPath } from '../../toolchains/index.js';
import { appIn } from '../../toolchains/javascript/package-file.js';
import type { Round } from '../bench.js';
import { runTestFiles } from '../checks.js';
import { failAlike, failsAsStated } from '../compare.js';
import { partsOf } from '../parts.js';
import { testsIn } from '../weakened.js';
import type { Mutant } from './mutants.js';
import type { Stage } from './stage.js';

const testsPerPart = 2;
const turnsPerPart = 12;
const quickMs = 2000;
const linesAround = 2;

/** The Tester's tests that pass and say which parts they test. */
export const testsOfParts = (results: CheckResult[]): CheckResult[] =>
  results.filter((one) => one.kind === 'test' && one.status === 'pass' && partsOf(one).length > 0);

/**
 * Finds, for each part, a fault that one of its tests notices. A file of tests that drive a program is too slow to run
 * whole on one fault after another, so only a few tests of the parts that are still open run, on the fault nearest to them.
 */
export async function aimAtParts(
  round: Round,
  results: CheckResult[],
  mutants: Mutant[],
  stage: Stage,
  builds: (mutant: Mutant) => Promise<boolean>,
): Promise<Map<string, Mutant>> {
  const sources = await round.workspace.read(round.request.suite.files);
  const caught = new Map<string, Mutant>();
  let tests = testsOfParts(results);
  const isOpen = (part: number): boolean =>
    !tests.some((one) => (one.caught || caught.has(one.id)) && partsOf(one).includes(part));
  const openParts = (): number[] => partsIn(tests).filter(isOpen);

  /** The others are marked as skipped, which every runner understands. */
  async function run(some: CheckResult[], mutant?: Mutant, capMs?: number): Promise<CheckResult[]> {
    const edits = mutant?.edits() ?? new Map();
    const paths = [...new Set(some.flatMap(({ file }) => file ?? []))];
    for (const path of paths) {
      const others = results.filter(
        (one) => one.file === path && one.test && !some.some(({ id }) => id === one.id || id.startsWith(`${one.id}/`)),
      );
      const skipped = new Map(others.map(({ test = '' }) => [test, 'Not now']));
      const text = await languageOfPath(path)?.skipTests?.(path, sources.get(path) ?? '', skipped);
      if (text) edits.set(path, text);
    }
    const seen = await runTestFiles('test', paths, stage.with({ edits, capMs }), false);
    return seen.filter(({ id }) => some.some((one) => one.id === id));
  }

  if (openParts().length === 0) return caught;
  const began = performance.now();
  await run(tests.slice(0, 1));
  const oneMs = performance.now() - began;
  // Enough for each test to wait in vain for something, and an end to a fault that never ends.
  const capFor = (some: CheckResult[]): number => 2 * oneMs + (oneMs + 6000) * some.length;

  const nearest = nearestTo(round, mutants);
  const tried = new Map<Mutant, Set<string>>();
  const broad = new Set<Mutant>();
  // Where each run begins with a production build, there is no time for a fault of each part's own.
  const needsBuild = appIn(round.after) !== undefined;
  for (let turn = 0; turn < turnsPerPart; turn++) {
    const chosen = (part: number): CheckResult[] => {
      const own = tests.filter((one) => partsOf(one).includes(part));
      return [...own, ...own].slice(turn % own.length).slice(0, Math.min(testsPerPart, own.length));
    };
    for (const part of openParts()) {
      if (stage.leftMs() <= 0) return caught;
      const aimed = isOpen(part) ? chosen(part) : [];
      const text = aimed.map(({ file = '', test = '' }) => `${test}\n${bodyOf(test, sources.get(file) ?? '')}`);
      const mutant = nearest(text.join('\n'), turn % 2 === 0).find(
        (one) => !broad.has(one) && aimed.some(({ id }) => !tried.get(one)?.has(id)),
      );
      if (!mutant) continue;
      const some = [...new Set([...aimed, ...openParts().flatMap((other) => chosen(other).slice(0, 1))])].filter(
        ({ id }) => !tried.get(mutant)?.has(id),
      );
      tried.set(mutant, new Set([...(tried.get(mutant) ?? []), ...some.map(({ id }) => id)]));
      const failed = (await run(some, mutant, capFor(some))).filter(({ status }) => status === 'fail');
      if (stage.leftMs() <= 0 || (failed.length === some.length && failAlike(failed))) continue;
      // A fault that stops most parts, such as one in signing in, says nothing of those that it was not aimed at.
      const isBroad = !needsBuild && partsIn(failed).length > Math.max(2, partsIn(some).length / 2);
      if (isBroad) broad.add(mutant);
      const stated = (isBroad ? aimed : some).filter(({ id }) =>
        failed.some((one) => one.id === id && failsAsStated(one, false)),
      );
      // A test that is flaky, or needs one that was skipped, fails without the fault too.
      const again = stated.length > 0 && (await builds(mutant)) ? await run(stated) : [];
      // Over many faults a flaky test is bound to fail on one, so where it is cheap the failure has to come again.
      const twice = again.length > 0 && oneMs < quickMs ? await run(stated, mutant, capFor(stated)) : [];
      for (const { id, status } of again) {
        if (status === 'pass' && !twice.some((one) => one.id === id && one.status === 'pass')) caught.set(id, mutant);
        else tests = tests.filter((one) => one.id !== id);
      }
    }
  }
  return caught;
}

const partsIn = (tests: CheckResult[]): number[] => [...new Set(tests.flatMap(partsOf))];

function bodyOf(name: string, source: string): string {
  return [...testsIn(source)].flatMap(([own, text]) => (name.endsWith(own) ? text : [])).join('\n');
}

/** Stems, so that "pauses" in a title meets `paused` in the code. */
const wordsOf = (text: string): Set<string> =>
  new Set(text.match(/\p{Lu}?\p{Ll}{2,}|\p{Lu}{3,}|\d{2,}/gu)?.map((word) => word.toLowerCase().slice(0, 5)));

/** Ranks the mutants by the rare words that the lines around them share with a text. A coarse fault may only crash, so the kinds take turns. */
function nearestTo({ after }: Round, mutants: Mutant[]): (text: string, coarse: boolean) => Mutant[] {
  const placed = mutants.map((mutant) => {
    const { path = '', line = 1 } = mutant;
    const lines = (after.get(path) ?? '').split('\n');
    const around = lines.slice(Math.max(0, line - 1 - linesAround), line + linesAround).join('\n');
    return { mutant, own: wordsOf(lines[line - 1] ?? ''), around: wordsOf(around) };
  });
  const counts = new Map<string, number>();
  for (const { around } of placed) for (const word of around) counts.set(word, (counts.get(word) ?? 0) + 1);
  return (text, coarse) => {
    const words = wordsOf(text);
    const shared = (some: Set<string>): number =>
      [...some].reduce(
        (sum, word) => sum + (words.has(word) ? Math.log(placed.length / (counts.get(word) ?? 1)) : 0),
        0,
      );
    const scored = placed.map(({ mutant, own, around }) => ({
      mutant,
      score:
        (1 + shared(own) + shared(around)) *
        (mutant.isCoarse === coarse ? 1 : 0.25) *
        (coarse && !mutant.block ? 0.25 : 1),
    }));
    return scored.sort((a, b) => b.score - a.score).map(({ mutant }) => mutant);
  };
}
