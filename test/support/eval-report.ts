import type { Communication } from '../../src/apps/eval/analysis/index.js';
import type { EvalReport, TaskResult } from '../../src/apps/eval/results.js';
import { summarise } from '../../src/apps/eval/summarise.js';
import { packVector } from '../../src/papers/embeddings/index.js';
import type { ProjectScore } from '../../src/papers/metrics/score.js';

/** A made-up report with something in every section. `text` ends up in every kind of name. */
export function madeUpReport(names: string[], tasks: number, text = ''): EvalReport {
  const communication: Communication = {
    runs: 1,
    utterances: 9,
    languages: { natural: 5, programming: 4 },
    topics: { 'errors and fixes': 3, technology: 1, [`interface${text}`]: 1 },
    subtasks: { 'design/technology': { natural: 2 }, [`testing/review${text}`]: { natural: 3, programming: 4 } },
    reviews: { 1: { 'not implemented': 3, 'missing import': 1 }, 2: { 'missing import': 1 }, 5: { approved: 1 } },
    errors: { NameError: 4, 'wrong-output': 6, 'no error': 5 },
    flow: {
      NameError: { 'no error': 2, 'wrong-output': 1 },
      'wrong-output': { 'wrong-output': 4, 'no error': 3, [`KeyError${text}`]: 1 },
    },
  };
  const results = names.flatMap((arm, rank) =>
    Array.from({ length: tasks }, (_, task): TaskResult => {
      const solved = (task * 7 + rank) % 10 < 3 + 2 * rank;
      const marks: ProjectScore['strict'] = { c: { value: task % 5 ? 1 : 0 }, e: { value: task === 3 ? null : 1 } };
      const vector = packVector(Float32Array.from({ length: 8 }, (_, at) => 0.4 + Math.sin(at * task)));
      const vectors = { embedder: `some/encoder${text}`, requirement: vector, code: vector };
      return {
        ...{
          arm,
          task: `task-${task}${text}`,
          taskHash: `${task}`,
          tier: `${task % 2 ? 'easy' : 'hard'}${text}`,
          run: '',
        },
        ...{ verdict: task % 6 === 0 ? 'unproven' : solved ? 'passed' : 'failed', solved },
        ...{ hidden: { passed: solved ? 6 : 2, total: 6 }, calls: 1 + 4 * rank, cachedCalls: 0, scores: {} },
        ...{ promptTokens: 400 + 5000 * rank, completionTokens: 300 + 900 * rank, costUsd: null, durationMs: 9000 },
        metrics: { published: marks, strict: marks, k: 0.6 + rank / 20, vectors, files: 2, lines: 40 },
        communication,
      };
    }),
  );
  const arms = names.map((name, rank) => ({
    ...{ name, chain: name, model: `local:some/model${text}`, fingerprint: '' },
    ...{ settings: { seed: `0${text}` }, reimplementation: rank === 1 },
  }));
  const unfinished = [{ arm: names[0] ?? '', task: 'late', message: `The provider was down.${text}` }];
  const head = { id: `made-up${text}`, createdAt: '2026-01-02T03:04:05Z', taskSets: [`tasks${text}.jsonl`], tasks };
  return { ...head, complete: false, ...summarise(arms, results), unfinished, results };
}
