import { estimatorNames, mean } from '../../../confidence/estimators.js';
import type { PoolSample } from './pool-file.js';

/** How many tasks a rule would have solved. Where it leaves the choice to chance, that is the expected number. */
export interface RuleResult {
  rule: string;
  tune: number;
  report: number;
}

/** Narrows down the samples of one task. */
type Criterion = (samples: PoolSample[]) => PoolSample[];

function least(cost: (sample: PoolSample) => number): Criterion {
  return (samples) => {
    const lowest = Math.min(...samples.map(cost));
    return samples.filter((sample) => cost(sample) === lowest);
  };
}

const isCorrect = ({ hidden }: PoolSample): boolean => hidden.every(Boolean);
const first: Criterion = (samples) => samples.slice(0, 1);
const surest = (name: string): Criterion => least(({ u }) => u[name] ?? Number.POSITIVE_INFINITY);
const checks = [least(({ examples }) => -examples.filter(Boolean).length), least(({ faults }) => faults)];
/** As the default chain does: it samples no further once every check passes. */
const firstToPass: Criterion = (samples) => {
  const passing = samples.filter(({ examples, faults }) => faults === 0 && examples.every(Boolean));
  return passing.length > 0 ? first(passing) : samples;
};

export function selectionRules(tune: PoolSample[][], report: PoolSample[][], chosen: string): RuleResult[] {
  const rules: Record<string, Criterion[]> = {
    'the greedy sample': [first],
    'a random sample': [],
    [`${chosen} alone`]: [surest(chosen), first],
    'checks, then chance': checks,
    'checks, then the earliest': [...checks, first],
    [`the first to pass its checks, else checks, then ${chosen}`]: [firstToPass, ...checks, surest(chosen), first],
    ...Object.fromEntries(estimatorNames.map((name) => [`checks, then ${name}`, [...checks, surest(name), first]])),
    [`checks, then agreement, then ${chosen}`]: [...checks, surest('agreement'), surest(chosen), first],
    'checks, then agreement on the hidden inputs (upper bound)': [...checks, surest('agreement-hidden-inputs'), first],
    'any sample is right (upper bound)': [least((sample) => -isCorrect(sample))],
  };
  return Object.entries(rules).map(([rule, criteria]) => {
    const solved = (tasks: PoolSample[][]): number =>
      tasks
        .map((samples) => criteria.reduce((left, narrow) => narrow(left), samples))
        .reduce((sum, left) => sum + mean(left.map(isCorrect).map(Number)), 0);
    return { rule, tune: solved(tune), report: solved(report) };
  });
}
