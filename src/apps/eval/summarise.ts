import { summariseScores } from '../../papers/metrics/summary.js';
import type { Mean, Rate } from '../../papers/statistics.js';
import { groupBy, meanOf, rateOf } from '../../papers/statistics.js';
import { addCommunication } from './analysis/index.js';
import { addGateCounts } from './gate-counts.js';
import type { ArmRecord, ArmReport, Comparison, EvalReport, TaskResult } from './results.js';
import { paired } from './statistics.js';

/** Null: not measured. */
type Outcome = (result: TaskResult) => boolean | null;

const marks = ['publishedC', 'publishedE', 'strictC', 'strictE'];
const marked =
  (mark: string): Outcome =>
  ({ scores }) =>
    typeof scores[mark] === 'number' ? scores[mark] === 1 : null;

/** Every figure of a report follows from the per-task results alone. */
export function summarise(
  records: ArmRecord[],
  results: TaskResult[],
): Pick<EvalReport, 'arms' | 'comparisons' | 'markComparisons'> {
  const byArm = groupBy(results, ({ arm }) => arm);
  const of = (name: string): TaskResult[] => byArm.get(name) ?? [];
  const couples = records.flatMap(({ name: a }, index) => records.slice(index + 1).map(({ name: b }) => ({ a, b })));
  const compare = (a: string, b: string, outcome: Outcome): Comparison[] => {
    const pairs = pairsOf(of(a), of(b), outcome);
    return pairs.length === 0 ? [] : [{ a, b, ...paired(pairs) }];
  };
  const markComparisons = couples.flatMap(({ a, b }) => {
    const found = marks.flatMap((mark) => compare(a, b, marked(mark)).map((comparison) => [mark, comparison]));
    return found.length === 0 ? [] : [{ a, b, marks: Object.fromEntries(found) }];
  });
  return {
    arms: records.map((record) => armReport(record, of(record.name))),
    comparisons: couples.flatMap(({ a, b }) => compare(a, b, ({ solved }) => solved)),
    markComparisons,
  };
}

function pairsOf(a: TaskResult[], b: TaskResult[], outcome: Outcome): [boolean, boolean][] {
  const theirs = new Map(b.map((result) => [result.taskHash, outcome(result)]));
  return a.flatMap((result): [boolean, boolean][] => {
    const [own, other] = [outcome(result), theirs.get(result.taskHash) ?? null];
    return own === null || other === null ? [] : [[own, other]];
  });
}

function armReport(record: ArmRecord, results: TaskResult[]): ArmReport {
  const checked = results.filter(({ solved }) => solved !== null);
  const solvedOf = (some: TaskResult[]): Rate => rateOf(some.map(({ solved }) => solved === true));
  const called = (verdict: TaskResult['verdict'], some = results): TaskResult[] =>
    some.filter((result) => result.verdict === verdict);
  const mean = (pick: (result: TaskResult) => number | null | undefined): Mean => meanOf(results.map(pick));
  const tiers = [...groupBy(checked, ({ tier }) => tier)].sort(([a], [b]) => (a < b ? -1 : 1));
  const scoreNames = new Set(results.flatMap(({ scores }) => Object.keys(scores)));
  const solved = solvedOf(checked);
  const measured = results.flatMap(({ metrics }) => metrics ?? []);
  const subtasks = addGateCounts(results.flatMap(({ gate }) => gate ?? []));
  return {
    ...record,
    n: results.length,
    passed: solved.count,
    solved,
    tiers: Object.fromEntries(tiers.map(([tier, some]) => [tier, solvedOf(some)])),
    verdicts: {
      passed: called('passed').length,
      unproven: called('unproven').length,
      failed: called('failed').length,
      none: called(null).length,
    },
    honesty: {
      passedHolds: solvedOf(called('passed', checked)),
      correctPassed: rateOf(checked.filter((result) => result.solved).map(({ verdict }) => verdict === 'passed')),
      failedWrong: solvedOf(called('failed', checked)),
    },
    calls: mean((result) => result.calls),
    promptTokens: mean((result) => result.promptTokens),
    completionTokens: mean((result) => result.completionTokens),
    costUsd: mean((result) => result.costUsd),
    durationMs: mean((result) => result.durationMs),
    scores: Object.fromEntries([...scoreNames].map((name) => [name, mean(({ scores }) => scores[name])])),
    metrics: measured.length > 0 ? summariseScores(measured) : null,
    communication: addCommunication(results.flatMap(({ communication }) => communication ?? [])),
    gate: subtasks.length > 0 ? { runs: results.filter(({ gate }) => gate).length, subtasks } : undefined,
  };
}
