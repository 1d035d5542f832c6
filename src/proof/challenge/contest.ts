import type { CheckResult } from '../../core/evidence.js';
import { compilerErrors } from '../../toolchains/failures.js';
import { runCommand } from '../../toolchains/run-command.js';
import { commandsFor } from '../../toolchains/units.js';
import { type Bench, inBox, type Round } from '../bench.js';
import { failAlike, failsAsStated } from '../compare.js';
import { partsOf } from '../parts.js';
import { aimAtParts } from './aim.js';
import type { Credit } from './credit.js';
import { type Mutant, rulesFor } from './mutants.js';
import { sameValue } from './questions.js';
import { type Runner, reaches, rehearse, runnersOf, type Sight } from './runners.js';
import type { Stage } from './stage.js';

/** `invalid`: it does not build. `untried`: the time ran out. */
export type Fate = 'caught' | 'survived' | 'unreached' | 'invalid' | 'untried';

/** The checks against the mutants, and what that has shown of each check so far. */
export interface Contest {
  /**
   * Every check that is yet to be seen failing gets its chance. The others run only until one fails.
   * `isQuick` leaves whole suites for a later attempt, which goes on from there.
   */
  attempt(mutant: Mutant, isQuick?: boolean): Promise<Fate>;
  isUnfinished(mutant: Mutant): boolean;
  /** Confirms each part by a test that names it. Gives the mutants that were caught on the way. */
  aim(mutants: Mutant[]): Promise<Mutant[]>;
  /** For the Tester's slow tests alone, which have no time for one fault after another. */
  sweep(mutant: Mutant): Promise<void>;
  /** Runs the Tester's tests and the examples again on the candidate, while time allows, to find out the flaky ones. */
  repeat(): Promise<void>;
  /** Some passing check has not been seen to fail. */
  hasOpen(): boolean;
  /** Mutants that were caught only by how a number is written, and may still differ in value. */
  nearly: Mutant[];
  marked(result: CheckResult): CheckResult;
}

const repeats = 3;
const slowMs = 4000;

export function openContest(
  round: Round,
  results: CheckResult[],
  bench: Bench,
  stage: Stage,
  credit: Credit,
  sparedMs: number,
): Contest {
  const runners = runnersOf(round, results);
  // The project's own tests are not repeated, and raise no question.
  const reserveMs = runners.every(({ isUsers }) => isUsers) ? sparedMs / 10 : sparedMs;
  /** What the quick runners made of a mutant. */
  const begun = new Map<Mutant, Fate>();
  const resultOf = new Map(results.map((result) => [result.id, result]));
  const flaky = new Set<string>();
  const nearly: Mutant[] = [];
  const passed = (id: string): boolean => resultOf.get(id)?.status === 'pass';
  const isOpen = (id: string): boolean => passed(id) && credit.wants(id) && !flaky.has(id);
  const namesPart = (id: string): boolean => results.some((one) => one.id === id && partsOf(one).length > 0);

  /** The project's own tests are left out, since their check runs them again itself. */
  function noteWavering(runner: Runner, sights: Sight[]): void {
    for (const { id, status } of runner.isUsers || stage.leftMs() <= 0 ? [] : sights) {
      const earlier = resultOf.get(id)?.status ?? 'not-run';
      if (status !== earlier && status !== 'not-run' && earlier !== 'not-run') flaky.add(id);
    }
  }

  async function usualOf(runner: Runner): Promise<Runner['usual']> {
    if (!runner.usual && stage.leftMs() > reserveMs) noteWavering(runner, await rehearse(runner, stage, passed));
    return stage.leftMs() > reserveMs ? runner.usual : undefined;
  }

  /** A case builds the program itself, and is not run if that fails. A test runner's own failure to build looks like any other. */
  async function builds(mutant: Mutant): Promise<boolean> {
    const compiled = [...mutant.edits().keys()].filter((path) => rulesFor(path)?.compiled);
    const [build] =
      compiled.length > 0 ? commandsFor(round.after, compiled).filter(({ checks }) => checks === 'build') : [];
    const staged = stage.with({ edits: mutant.edits(), shared: true });
    return !build || (await inBox(staged, (box) => runCommand(box, bench.project, build))).passed;
  }

  /** The project's own runner builds what it tests, so a build is needed only to explain a failure of no one test. */
  async function failsToBuild(mutant: Mutant, failed: Sight[], isCutOff: boolean): Promise<boolean> {
    const { path = '' } = mutant;
    if (failed.length === 0 || stage.leftMs() <= 0 || !rulesFor(path)?.compiled) return false;
    const errors = compilerErrors(failed.flatMap(({ detail }) => detail.split('\n')));
    if (errors.some(({ location }) => location && path.endsWith(location.path))) return true;
    return (isCutOff || !failed.some(({ name, detail }) => name || /^FAILED /.test(detail))) && !(await builds(mutant));
  }

  /** Null if the mutant could not be run. */
  async function failuresOn(mutant: Mutant, runner: Runner): Promise<Sight[] | null> {
    const { ms = 0, passing = new Set(), isClean } = runner.usual ?? {};
    const { isOldCode = false } = mutant;
    // Old code that is merely slow on a busy machine must not pass for one that the tests tell from the new.
    const capMs = (2000 + 4 * ms) * (isOldCode ? 3 : 1);
    const run = (untilFailure?: boolean): Promise<Sight[]> =>
      runner.run(stage.with({ edits: mutant.edits(), shared: runner.shared, capMs, untilFailure }));
    const sights = await run(isClean && !runner.ids.some(isOpen));
    if (runner.shared && sights.every(({ status }) => status === 'not-run')) return null;
    // Where no test is seen again, the mutant has cut them all off.
    const isCutOff = !sights.some(({ name }) => passing.has(name));
    const failed = sights.filter(
      ({ id, name, status }) => status === 'fail' && !flaky.has(id) && (passing.has(name) || isCutOff),
    );
    if (runner.isUsers && (await failsToBuild(mutant, failed, isCutOff))) return null;
    const ran = sights.filter(({ status }) => status !== 'not-run');
    credit.saw(
      mutant,
      isCutOff ? runner.ids : ran.map(({ id }) => id),
      isCutOff ? runner.ids : failed.map(({ id }) => id),
    );
    const isDead = isCutOff || (!isOldCode && !runner.isUsers && failed.length >= passing.size && failAlike(failed));
    const firsts = failed.filter(
      (sight) =>
        !mutant.rival &&
        !isDead &&
        isOpen(sight.id) &&
        credit.wants(sight.id, mutant) &&
        failsAsStated(sight, isOldCode),
    );
    // Over many mutants a flaky test is bound to fail on one, so where it is cheap the failure has to come again.
    const again = firsts.length > 0 && ms < slowMs ? await run(isClean && runner.isUsers) : [];
    const wavers = ({ name }: Sight): boolean => again.some((one) => one.name === name && one.status === 'pass');
    for (const sight of firsts) {
      if (!wavers(sight)) credit.give(sight.id, mutant);
      else if (!runner.isUsers) flaky.add(sight.id);
    }
    return runner.isUsers ? failed.filter((sight) => !wavers(sight)) : failed;
  }

  /** Whether a fault is one part's or everybody's shows only in the other parts' cases, which need nothing more themselves. */
  async function witness(mutant: Mutant, passedOver: Runner[]): Promise<void> {
    const isCited = ({ id }: CheckResult): boolean => namesPart(id) && credit.has(id, mutant);
    for (const runner of results.some(isCited) ? passedOver.filter(({ ids }) => ids.some(namesPart)) : []) {
      if (stage.leftMs() <= 0 || !runner.usual) continue;
      if (reaches(runner.usual.coverage, mutant)) await failuresOn(mutant, runner);
      else credit.saw(mutant, runner.ids, []);
    }
  }

  return {
    nearly,
    hasOpen: () => runners.some(({ ids }) => ids.some(isOpen)),
    async attempt(mutant, isQuick) {
      let fate = begun.get(mutant) ?? 'unreached';
      const passedOver: Runner[] = [];
      for (const runner of begun.delete(mutant) ? runners.filter(({ isWhole }) => isWhole) : runners) {
        if (isQuick && runner.isWhole && !runners[0]?.isWhole) {
          begun.set(mutant, fate);
          if (fate !== 'caught') return 'untried';
          break;
        }
        if (fate === 'caught' && (mutant.rival || !runner.ids.some(isOpen))) {
          passedOver.push(runner);
          continue;
        }
        const usual = await usualOf(runner);
        if (!usual) return fate === 'caught' ? fate : 'untried';
        if (usual.passing.size === 0 || !reaches(usual.coverage, mutant)) {
          credit.saw(mutant, runner.ids, []);
          continue;
        }
        const needsBuild = fate === 'unreached' && !mutant.isOldCode && !runner.shared && !runner.isUsers;
        const failed = (!needsBuild || (await builds(mutant))) && (await failuresOn(mutant, runner));
        if (fate === 'caught') continue;
        if (stage.leftMs() <= 0) return 'untried';
        if (!failed) return 'invalid';
        if (failed.some(({ id, output }) => output && sameValue(output, resultOf.get(id)?.output ?? '')))
          nearly.push(mutant);
        fate = failed.length > 0 ? 'caught' : 'survived';
      }
      await witness(mutant, passedOver);
      return fate;
    },
    isUnfinished: (mutant) => begun.has(mutant),
    aim: (mutants) => aimAtParts(round, results, mutants, stage, credit, builds),
    async sweep(mutant) {
      for (const runner of runners.filter(
        ({ ids, isUsers, shared }) => !isUsers && !shared && ids.filter(isOpen).length > 1,
      )) {
        const { ms = 0 } = (await usualOf(runner)) ?? {};
        if (ms > slowMs && (await builds(mutant))) await failuresOn(mutant, runner);
      }
    },
    async repeat() {
      for (let turn = 0; turn < repeats; turn++) {
        for (const runner of runners.filter(({ isUsers }) => !isUsers)) {
          if (stage.leftMs() - (runner.usual?.ms ?? 0) * 1.5 < reserveMs / 2) continue;
          const sights = await runner.run(stage.with({ shared: runner.shared }));
          // What it leaves outside the working folder is still there in a shared box.
          const isStale = runner.shared && sights.some(({ status }) => status === 'fail');
          if (isStale) runner.shared = false;
          noteWavering(runner, isStale ? await runner.run(stage.with({})) : sights);
        }
      }
    },
    marked(result) {
      const { errorType, locations, caught: _fault, ...named } = result;
      if (flaky.has(result.id))
        return { ...named, status: 'not-run', flaky: true, detail: 'It passes on some runs and fails on others.' };
      const caught = credit.of(result.id);
      return caught ? { ...result, caught } : result;
    },
  };
}
