/**
 * What the key of a step or an effect says, such as `coding/tries/sample.1/write/turn.0/assistant`.
 * Journals keep keys for good, so their form is fixed, and this is the one place that reads it.
 */
export interface Place {
  phase: string;
  /** It belongs to the checks that end a run. */
  closing: boolean;
  /** The last part: for a step, its name. */
  name: string;
  /** Every shorter key that it lies within, the nearest first. */
  holders: string[];
  /** For a step directly within a loop. `number` counts from 1. */
  round?: Round;
  /** The round of the innermost `repeat` around it, from 1. */
  repeat: number;
  /** The key of the dialogue that it belongs to; without one, the key itself. */
  dialogue: string;
  /** The way to that dialogue. A loop's round stands in for the loop's name. */
  way: (string | Round)[];
  speaker?: 'assistant' | 'instructor';
  /** Within a step's second attempt, which the gate asks for: the key of that step. */
  retryOf?: string;
}

export interface Round {
  loop: 'sample' | 'repeat';
  number: number;
}

export function readKey(key: string): Place {
  const parts = key.split('/');
  const [phase = '', name = ''] = [parts[0], parts.at(-1)];
  const rounds = parts.map(roundOf);
  const turn = parts.findIndex((part, at) => at > 1 && /^(turn\.\d+|reflection)$/.test(part));
  const dialogue = turn < 0 ? parts : parts.slice(0, turn);
  // A chain may name a step `retry`, but a step's name follows a phase or a round.
  const retry = parts.findIndex((part, at) => part === 'retry' && at > 1 && !rounds[at - 1]);
  return {
    phase,
    closing: phase === 'verdict',
    name,
    holders: parts.slice(1).map((_, at) => parts.slice(0, -1 - at).join('/')),
    round: rounds.at(-2),
    repeat: rounds.findLast((round) => round?.loop === 'repeat')?.number ?? 1,
    dialogue: dialogue.join('/'),
    way: dialogue.flatMap((part, at) => (rounds[at + 1] ? [] : [rounds[at] ?? part])),
    speaker: turn < 0 ? undefined : (['assistant', 'instructor'] as const).find((who) => who === parts[turn + 1]),
    retryOf: retry < 0 ? undefined : parts.slice(0, retry).join('/'),
  };
}

export function isWithin(key: string, outer: string): boolean {
  return key.startsWith(`${outer}/`);
}

function roundOf(part: string): Round | undefined {
  const [, loop, index] = /^(sample|repeat)\.(\d+)$/.exec(part) ?? [];
  return loop === 'sample' || loop === 'repeat' ? { loop, number: Number(index) + 1 } : undefined;
}
