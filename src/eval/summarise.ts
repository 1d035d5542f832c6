import { addCommunication } from './analysis/index.js';
import { summariseScores } from './metrics/index.js';
import type { ArmRecord, ArmReport, Comparison, Mean, Rate, TaskResult } from './results.js';
import { groupBy } from './select.js';
import { meanOf, paired, rateOf } from './statistics.js';

/** Every figure of a report follows from the per-task results alone. */
export function summarise(
  records: ArmRecord[],
  results: TaskResult[],
): { arms: ArmReport[]; comparisons: Comparison[] } {
  const byArm = groupBy(results, ({ arm }) => arm);
  const of = (name: string): TaskResult[] => byArm.get(name) ?? [];
  const comparisons = records.flatMap(({ name: a }, index) =>
    records.slice(index + 1).flatMap(({ name: b }) => {
      const pairs = pairsOf(of(a), of(b));
      return pairs.length === 0 ? [] : [{ a, b, ...paired(pairs) }];
    }),
  );
  return { arms: records.map((record) => armReport(record, of(record.name))), comparisons };
}

function pairsOf(a: TaskResult[], b: TaskResult[]): [boolean, boolean][] {
  const theirs = new Map(b.map(({ taskHash, solved }) => [taskHash, solved]));
  return a.flatMap(({ taskHash, solved }): [boolean, boolean][] => {
    const other = theirs.get(taskHash) ?? null;
    return solved === null || other === null ? [] : [[solved, other]];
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
  };
}
