import { agreement } from '../../../confidence/agreement.js';
import { estimatorNames } from '../../../confidence/estimators.js';
import { SurefootError } from '../../../core/error.js';
import { seedFor } from '../../../core/hash.js';
import { auroc, type Labelled, quantile } from '../../statistics.js';
import type { PoolEntry, PoolSample } from './pool-file.js';
import { type RuleResult, selectionRules } from './pool-rules.js';

/** With its 95% interval, from resampling whole tasks: samples of one task are not independent. */
interface Figure {
  value: number;
  low: number;
  high: number;
}

interface SignalResult {
  name: string;
  tune: number | null;
  /** The rest are of the `report` tasks. `n` counts the samples that the signal measured. */
  n: number;
  overall: Figure | null;
  /** Over the pairs of a correct and a wrong sample of the same task. */
  withinTask: Figure | null;
  /** Without the greedy samples, which are both surer and more often right. */
  warmOnly: Figure | null;
  /** Its AUROC less that of `length` on the same samples. */
  leadOverLength: Figure | null;
}

interface PoolReport {
  tasks: { tune: number; report: number };
  /** Of the `report` tasks. */
  samples: { n: number; correct: number };
  /** The estimator with the highest AUROC on `tune`. Null if there is none to tell by. */
  chosen: string | null;
  signals: SignalResult[];
  rules: RuleResult[];
}

type Scored = Labelled & { length: number; warm: boolean };

export function reportPool(pool: PoolEntry[], resamples = 1000): PoolReport {
  if (new Set(pool.map(({ fingerprint }) => fingerprint)).size > 1) {
    throw new SurefootError('usage', 'The pool mixes models, prompts or settings.', { hint: 'Report each apart.' });
  }
  const [tune = [], report = []] = ['tune', 'report'].map((split) =>
    pool.filter((entry) => entry.split === split).map(({ samples }) => withAgreement(samples)),
  );
  const draws = Array.from({ length: resamples }, (_, round) =>
    report.map((_task, at) => seedFor(round, String(at)) % report.length),
  );
  const signals = [...estimatorNames, 'agreement', 'agreement-hidden-inputs'].map((name): SignalResult => {
    const tasks = report.map((samples) => scoredBy(name, samples));
    return {
      name,
      tune: auroc(tune.flatMap((samples) => scoredBy(name, samples))),
      n: tasks.flat().length,
      overall: bootstrap(tasks, draws, (some) => auroc(some.flat())),
      withinTask: bootstrap(tasks, draws, withinTask),
      warmOnly: bootstrap(tasks, draws, (some) => auroc(some.flat().filter(({ warm }) => warm))),
      leadOverLength: bootstrap(tasks, draws, (some) => leadOverLength(some.flat())),
    };
  });
  signals.sort((a, b) => (b.tune ?? -1) - (a.tune ?? -1));
  const chosen = signals.find(({ name, tune }) => tune !== null && !/^(length|agreement)/.test(name))?.name ?? null;
  const samples = report.flat();
  return {
    tasks: { tune: tune.length, report: report.length },
    samples: { n: samples.length, correct: samples.filter(({ hidden }) => hidden.every(Boolean)).length },
    chosen,
    signals,
    rules: selectionRules(tune, report, chosen ?? 'mean-prob'),
  };
}

/** Disagreement is one more kind of uncertainty. On the hidden inputs, which no run has, it is an upper bound. */
function withAgreement(samples: PoolSample[]): PoolSample[] {
  const [onExamples, onHidden] = (['outputs', 'hiddenOutputs'] as const).map((field) =>
    agreement(
      samples.map((sample) =>
        sample[field].map((output, at) => ({ id: String(at), status: 'pass', output: output ? String(output) : '' })),
      ),
    ).map((share) => (share === null ? null : 1 - share)),
  );
  return samples.map((sample, at) => ({
    ...sample,
    u: { ...sample.u, agreement: onExamples?.[at] ?? null, 'agreement-hidden-inputs': onHidden?.[at] ?? null },
  }));
}

function scoredBy(name: string, samples: PoolSample[]): Scored[] {
  return samples.flatMap(({ u: { [name]: u, length }, hidden, temperature }) =>
    typeof u === 'number'
      ? [{ u, correct: hidden.every(Boolean), length: length ?? Number.NaN, warm: temperature > 0 }]
      : [],
  );
}

function withinTask(tasks: Scored[][]): number | null {
  let [won, pairs] = [0, 0];
  for (const samples of tasks) {
    const correct = samples.filter((sample) => sample.correct).length;
    const own = correct * (samples.length - correct);
    won += own * (auroc(samples) ?? 0);
    pairs += own;
  }
  return pairs > 0 ? won / pairs : null;
}

function leadOverLength(samples: Scored[]): number | null {
  const both = samples.filter(({ length }) => !Number.isNaN(length));
  const [own, control] = [auroc(both), auroc(both.map(({ length, correct }) => ({ u: length, correct })))];
  return own === null || control === null ? null : own - control;
}

function bootstrap(
  tasks: Scored[][],
  draws: number[][],
  statistic: (tasks: Scored[][]) => number | null,
): Figure | null {
  const value = statistic(tasks);
  if (value === null) return null;
  const values = draws.flatMap((draw) => statistic(draw.map((at) => tasks[at] ?? [])) ?? []);
  return { value, low: quantile(values, 0.025), high: quantile(values, 0.975) };
}
