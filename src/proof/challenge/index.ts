import type { Case, Challenge, ChallengeRequest, CheckResult, Evidence } from '../../core/evidence.js';
import { runCommand } from '../../toolchains/run-command.js';
import { commandsFor } from '../../toolchains/units.js';
import { type Bench, inBox, type Round } from '../bench.js';
import { testedSnapshot } from '../checks.js';
import { type Mutant, mutantsOf, rivalsOf, rulesFor, withoutChange } from './mutants.js';
import { hollowCases, questionsOf, sameValue, samplesOf } from './questions.js';
import { failsAsStated, type Runner, reaches, rehearse, runnersOf, type Sight } from './runners.js';
import { openStage, type Stage } from './stage.js';

type Challenged = Pick<Evidence, 'results' | 'challenge'>;
/** `invalid`: it does not build. `untried`: the time ran out. */
type Fate = 'caught' | 'survived' | 'unreached' | 'invalid' | 'untried';

const repeats = 3;
/** The share of the time that is kept for repeats and questions. */
const reserve = 0.25;
const mostSurvivors = 20;

/** Would the checks notice a fault? Those that do are marked as having caught it, and those that waver as flaky. */
export function challenge(
  round: Round,
  results: CheckResult[],
  asked: ChallengeRequest,
  budgetMs: number,
): Promise<Challenged> {
  const tested = testedSnapshot(round);
  return round.once(['challenge', round.request], tested, async (bench) => {
    const stage = openStage(bench, (path) => round.workspace.bytes(tested, path), budgetMs);
    return contest(round, results, asked, bench, stage, budgetMs * reserve).finally(stage.close);
  });
}

async function contest(
  round: Round,
  results: CheckResult[],
  asked: ChallengeRequest,
  bench: Bench,
  stage: Stage,
  reserveMs: number,
): Promise<Challenged> {
  const runners = runnersOf(round, results);
  const statusOf = (id: string): string | undefined => results.find((result) => result.id === id)?.status;
  const caught = new Map<string, NonNullable<CheckResult['caught']>>();
  const flaky = new Set<string>();
  /** Mutants that were caught only by how a number is written, and may still differ in value. */
  const nearly: Mutant[] = [];
  const isOpen = (id: string): boolean => statusOf(id) === 'pass' && !caught.has(id) && !flaky.has(id);

  /** A model's test, or an example, that gives two results on the same code. The project's own are rerun as checks. */
  function noteWavering(sights: Sight[]): void {
    for (const { id, name, status } of stage.leftMs() > 0 ? sights : []) {
      if (id === name && status !== 'not-run' && status !== (statusOf(id) ?? status)) flaky.add(id);
    }
  }

  async function builds(mutant: Mutant): Promise<boolean> {
    const { path = '' } = mutant;
    const [build] = rulesFor(path)?.compiled
      ? commandsFor(round.after, [path]).filter(({ checks }) => checks === 'build')
      : [];
    const staged = stage.with({ edits: mutant.edits(), shared: true });
    return !build || (await inBox(staged, (box) => runCommand(box, bench.project, build))).passed;
  }

  /** Every check that is yet to be seen failing gets its chance. The others run only until one fails. */
  async function attempt(mutant: Mutant, isOldCode = false): Promise<Fate> {
    let fate: Fate = 'unreached';
    for (const runner of runners) {
      if (fate === 'caught' && (mutant.rival || !runner.ids.some(isOpen))) continue;
      if (stage.leftMs() <= reserveMs) return fate === 'caught' ? fate : 'untried';
      if (!runner.usual) noteWavering(await rehearse(runner, stage, (id) => statusOf(id) === 'pass'));
      const { ms = 0, passing = new Set(), coverage } = runner.usual ?? {};
      if (passing.size === 0 || !reaches(coverage, mutant)) continue;
      if (fate === 'unreached' && !(await builds(mutant))) return 'invalid';
      const sights = await runner.run(
        stage.with({ edits: mutant.edits(), shared: runner.shared, capMs: 2000 + 4 * ms }),
      );
      if (stage.leftMs() <= 0) return fate === 'caught' ? fate : 'untried';
      // A test that passed and is not seen again was cut off by the mutant.
      const failed = sights.filter(
        ({ id, name, status }) =>
          status === 'fail' && !flaky.has(id) && (passing.has(name) || !sights.some((one) => passing.has(one.name))),
      );
      for (const sight of failed.filter((one) => !mutant.rival && passing.has(one.name) && isOpen(one.id))) {
        if (failsAsStated(sight, isOldCode))
          caught.set(sight.id, { fault: mutant.fault, path: mutant.path, line: mutant.line });
      }
      const printed = (id: string): string => results.find((result) => result.id === id)?.output ?? '';
      if (fate !== 'caught' && failed.some(({ id, output }) => output && sameValue(output, printed(id))))
        nearly.push(mutant);
      if (fate !== 'caught') fate = failed.length > 0 ? 'caught' : 'survived';
    }
    return fate;
  }

  const mutants = await mutantsOf(round, asked.doubted);
  // In a language without rules, all that can be shown is that a check misses the program when it is gone.
  const undone = round.repo || mutants.length === 0 ? await withoutChange(round) : null;
  const noticed = undone && (await attempt(undone, true));
  const fates = new Map<Mutant, Fate>();
  for (const mutant of [...(await rivalsOf(round, asked.rivals, asked.doubted)), ...mutants]) {
    const isNeedless = mutant.aside && !runners.some(({ ids }) => ids.some(isOpen));
    if (!isNeedless) fates.set(mutant, await attempt(mutant));
  }
  await repeat(runners, stage, noteWavering, reserveMs);

  const sound = ({ id }: Case): boolean =>
    statusOf(id) === 'pass' && !flaky.has(id) && runners.some(({ ids, shared }) => shared && ids.includes(id));
  const cases = new Map(
    round.request.suite.cases.filter(sound).map((one) => [one, results.find(({ id }) => id === one.id)?.output ?? '']),
  );
  const samples = await samplesOf(cases, round, bench, stage);
  const hollow = hollowCases(cases, samples).map(({ id }) => id);
  const alive = [...fates]
    .filter(([{ aside }, fate]) => !aside && (fate === 'survived' || fate === 'unreached'))
    .map(([mutant]) => mutant);
  const suspects = [...alive.filter(({ rival }) => rival), ...nearly, ...alive.filter(({ rival }) => !rival)];
  const questions = await questionsOf(suspects.slice(0, mostSurvivors), samples, round, stage);

  const marked = results.map((result): CheckResult => {
    const { errorType, locations, ...named } = result;
    if (flaky.has(result.id))
      return { ...named, status: 'not-run', flaky: true, detail: 'It passes on some runs and fails on others.' };
    if (hollow.includes(result.id))
      return { ...result, compares: false, detail: 'The program prints the same whatever it is given.' };
    return caught.has(result.id) ? { ...result, caught: caught.get(result.id) } : result;
  });
  const judged = [...fates].filter(([{ rival }, fate]) => !rival && fate !== 'invalid');
  const survivors = judged.filter(([{ aside }, fate]) => !aside && fate === 'survived');
  const summary: Challenge = {
    tried: judged.filter(([, fate]) => fate === 'caught' || fate === 'survived').length,
    caught: judged.filter(([, fate]) => fate === 'caught').length,
    survivors: survivors.slice(0, mostSurvivors).map(([{ path = '', line = 0, fault }]) => ({ path, line, fault })),
    unchecked: uncheckedBlocks(judged),
    ...(noticed === 'survived' && { passesWithout: true }),
    ...(hollow.length > 0 && { ignoresInput: true }),
    questions,
  };
  return { results: marked, challenge: summary };
}

/** Runs the Tester's tests and the examples again on the candidate, while time allows, to find out the flaky ones. */
async function repeat(
  runners: Runner[],
  stage: Stage,
  note: (sights: Sight[]) => void,
  reserveMs: number,
): Promise<void> {
  for (let round = 0; round < repeats; round++) {
    for (const runner of runners.filter(({ isUsers }) => !isUsers)) {
      if (stage.leftMs() - (runner.usual?.ms ?? 0) * 1.5 < reserveMs / 2) continue;
      const sights = await runner.run(stage.with({ shared: runner.shared }));
      // What it leaves outside the working folder is still there in a shared box.
      const isStale = runner.shared && sights.some(({ status }) => status === 'fail');
      if (isStale) runner.shared = false;
      note(isStale ? await runner.run(stage.with({})) : sights);
    }
  }
}

/** The bodies and branches in which no fault was caught. */
function uncheckedBlocks(fates: [Mutant, Fate][]): Challenge['unchecked'] {
  const blocks = new Map<string, [Mutant, Fate][]>();
  for (const entry of fates.filter(([{ aside }]) => !aside)) {
    const key = `${entry[0].path}:${entry[0].block}`;
    blocks.set(key, [...(blocks.get(key) ?? []), entry]);
  }
  return [...blocks.values()]
    .flatMap((own) => {
      const has = (wanted: Fate): boolean => own.some(([, fate]) => fate === wanted);
      const why = has('untried') ? 'untried' : has('survived') ? 'unnoticed' : 'unreached';
      const line = Math.min(...own.map(([mutant]) => mutant.line ?? 0));
      return has('caught') ? [] : [{ path: own[0]?.[0].path ?? '', line, why } as const];
    })
    .sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
}
