import type { Case, Challenge, ChallengeRequest, CheckResult, Evidence } from '../../core/evidence.js';
import type { Bench, Round } from '../bench.js';
import { testedSnapshot } from '../checks.js';
import { partsOf } from '../parts.js';
import { testsOfParts } from './aim.js';
import { type Fate, openContest } from './contest.js';
import { openCredit } from './credit.js';
import { hasOldCode, type Mutant, mutantsOf, rivalsOf, sweepsOf, withoutChange } from './mutants.js';
import { ownCode } from './nearness.js';
import { hollowCases, questionsOf, samplesOf } from './questions.js';
import { type Budget, openStage, type Stage } from './stage.js';

type Challenged = Pick<Evidence, 'results' | 'challenge'>;

/** The shares of the time that are kept from the mutants: for repeats and questions, where there can be no question, and to clear up. */
const reserve = { always: 0.2, idle: 0.9, closing: 0.03 };
const firstMutants = 4;
const mostSurvivors = 20;
const afterwardsMs = 30_000;

/** Would the checks notice a fault? Those that do are marked as having caught it, and those that waver as flaky. */
export function challenge(
  round: Round,
  results: CheckResult[],
  asked: ChallengeRequest,
  budget: Budget,
): Promise<Challenged> {
  const budgetMs = budget.budgetMs * (1 - reserve.closing);
  const tested = testedSnapshot(round);
  return round.once(['challenge', round.request], tested, async (bench) => {
    const stage = openStage(bench, (path) => round.workspace.bytes(tested, path), { ...budget, budgetMs });
    return run({ round, results, asked, bench, stage, budgetMs }).finally(stage.close);
  });
}

interface Setting {
  round: Round;
  results: CheckResult[];
  asked: ChallengeRequest;
  bench: Bench;
  stage: Stage;
  budgetMs: number;
}

async function run({ round, results, asked, bench, stage, budgetMs }: Setting): Promise<Challenged> {
  const { suite } = round.request;
  const mutants = await mutantsOf(round, asked.doubted);
  const own = ownCode(round.after, mutants, results, suite.cases, await round.workspace.read(suite.files));
  const contest = openContest(round, results, bench, stage, openCredit(results, own), budgetMs * reserve.always);
  const passed = (one: Case): [Case, string][] =>
    results.flatMap(({ id, status, output = '' }) => (id === one.id && status === 'pass' ? [[one, output]] : []));
  const cases = new Map(suite.cases.flatMap(passed));

  // A failing test that is upheld decides the verdict, unless it turns out to be flaky.
  const upheld = results.filter(({ id, status }) => status === 'fail' && asked.upheld?.includes(id));
  if (upheld.length > 0) await contest.repeat();
  if (upheld.some((result) => !contest.marked(result).flaky)) return { results: results.map(contest.marked) };

  // In a language without rules, all that can be shown is that a check misses the program when it is gone.
  const undone = hasOldCode(round) || mutants.length === 0 ? await withoutChange(round) : null;
  const fates = new Map<Mutant, Fate>();
  const held = new Set<string>();
  async function confirmBy(some: Mutant[], isQuick = true): Promise<void> {
    for (const mutant of some) {
      if (!contest.hasOpen() && (mutant.aside || held.has(blockOf(mutant)))) continue;
      fates.set(mutant, await contest.attempt(mutant, isQuick));
      if (fates.get(mutant) === 'caught') held.add(blockOf(mutant));
    }
  }
  // Tests that do not need the change cannot prove it, whatever else they notice.
  const isIdle = (fate: Fate | null): boolean => fate === 'survived' && !asked.refactoring;
  let aimedAtAll = false;
  // On a slow machine the varied inputs must not take the time of every mutant, nor the mutants all of theirs.
  const noticed = await stage.unhurried(async () => {
    const fate = undone && (await contest.attempt(undone));
    if (isIdle(fate)) return fate;
    if (testsOfParts(results).length > 0) {
      for (const mutant of await contest.aim(mutants)) {
        fates.set(mutant, 'caught');
        held.add(blockOf(mutant));
      }
      aimedAtAll = stage.leftMs() > 0;
      return fate;
    }
    for (const sweep of sweepsOf(mutants)) await contest.sweep(sweep);
    await confirmBy(mutants.slice(0, firstMutants));
    return fate;
  });
  if (isIdle(noticed))
    return {
      results: results.map((result) => (contest.marked(result).flaky ? contest.marked(result) : result)),
      challenge: { tried: 0, caught: 0, survivors: [], unchecked: [], passesWithout: true, questions: [] },
    };
  // Once every part is confirmed, and with no case to raise a question, further faults only add to the count.
  const aimed = testsOfParts(results).map(contest.marked);
  const isConfirmed = (part: number): boolean => aimed.some((one) => one.caught && partsOf(one).includes(part));
  if (cases.size === 0 && aimed.length > 0 && aimed.flatMap(partsOf).every(isConfirmed)) stage.shorten(afterwardsMs);
  const { samples, isCut } = await samplesOf(cases, round, bench, stage);
  const hollow = hollowCases(cases, samples, isCut).map(({ id }) => id);
  await confirmBy(mutants.filter((one) => !fates.has(one)));
  await confirmBy(mutants.filter(contest.isUnfinished), false);
  // These can confirm nothing more. They are tried for the survivors among them.
  const rivals = samples.length > 0 ? await rivalsOf(round, asked.rivals, asked.doubted) : [];
  for (const mutant of [
    ...rivals,
    ...mutants.filter((one) => !one.aside && (!fates.has(one) || contest.isUnfinished(one))),
  ]) {
    if (samples.length > 0 || stage.leftMs() > budgetMs * reserve.idle)
      fates.set(mutant, await contest.attempt(mutant));
  }
  await contest.repeat();

  const alive = [...fates]
    .filter(([{ aside }, fate]) => !aside && (fate === 'survived' || fate === 'unreached'))
    .map(([one]) => one);
  const suspects = [...alive.filter(({ rival }) => rival), ...contest.nearly, ...alive.filter(({ rival }) => !rival)];
  const { questions, uncompared } = await questionsOf(suspects.slice(0, mostSurvivors), samples, round, bench, stage);
  const judged = [...fates].filter(([{ rival }, fate]) => !rival && fate !== 'invalid');
  const survivors = judged.filter(([{ aside }, fate]) => !aside && fate === 'survived').map(([one]) => one);
  // A test that failed without the change may since have turned out to fail by chance.
  const marked = results.map(contest.marked);
  const wasChance =
    noticed === 'caught' &&
    marked.some(({ flaky }) => flaky) &&
    !marked.some(({ caught }) => caught?.fault === undone?.fault);
  const late = uncompared.slice(0, 1).map(({ path = '', line = 0 }) => ({ path, line, why: 'untried' as const }));
  return {
    results: results.map((result) =>
      hollow.includes(result.id)
        ? {
            ...result,
            compares: false,
            detail: isCut ? 'No time was left to vary its input.' : 'The program prints the same whatever it is given.',
          }
        : contest.marked(result),
    ),
    challenge: {
      tried: judged.filter(([, fate]) => fate === 'caught' || fate === 'survived').length,
      caught: judged.filter(([, fate]) => fate === 'caught').length,
      survivors: survivors.slice(0, mostSurvivors).map(({ path = '', line = 0, fault, letsThrough }) => ({
        path,
        line,
        fault,
        ...(letsThrough && { letsThrough }),
      })),
      unchecked: [...uncheckedBlocks(judged), ...late],
      ...(aimedAtAll ? { aimedAtAll: true as const } : {}),
      ...((noticed === 'survived' || wasChance) && { passesWithout: true }),
      ...(hollow.length > 0 && !isCut && { ignoresInput: true }),
      questions,
    },
  };
}

const blockOf = ({ path, block }: Mutant): string => `${path}:${block}`;

/** The bodies and branches in which no fault was caught. */
function uncheckedBlocks(fates: [Mutant, Fate][]): Challenge['unchecked'] {
  const blocks = new Map<string, [Mutant, Fate][]>();
  for (const entry of fates.filter(([{ aside }]) => !aside)) {
    const key = blockOf(entry[0]);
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
