import type { CheckResult } from '../core/evidence.js';

type Behaviour = readonly Pick<CheckResult, 'id' | 'status' | 'errorType' | 'output'>[];

/**
 * For each sample, the mean share of inputs on which it prints what another sample does. A crash and an empty output
 * agree with nothing: programs that do nothing are all alike. Null without a second sample or a case that ran.
 */
export function agreement(samples: readonly Behaviour[]): (number | null)[] {
  const inputs = new Set(samples.flatMap((results) => results.filter(wasRun).map(({ id }) => id)));
  const outputs = samples.map((results) => new Map(results.map((result) => [result.id, printed(result)])));
  return outputs.map((own) => {
    const others = outputs.filter((other) => other !== own);
    const matches = others.flatMap((other) =>
      [...inputs].map((id) => Boolean(own.get(id)) && own.get(id) === other.get(id)),
    );
    return matches.length > 0 ? matches.filter(Boolean).length / matches.length : null;
  });
}

function wasRun({ status, output }: Behaviour[number]): boolean {
  return status !== 'not-run' && output !== undefined;
}

/** A wrong output is still behaviour, and the expected one may be what is wrong. Any other failure is not. */
export function printed({ status, errorType, output = '' }: Behaviour[number]): string {
  if (status !== 'pass' && errorType !== 'wrong-output') return '';
  const lines = output.split('\n').map((line) => line.trimEnd());
  return lines.join('\n').trimEnd();
}
