import { z } from 'zod';
import { oneOf } from '../../core/schema.js';
import { type Condition, conditionList, holds } from '../conditions.js';
import { type Context, done, type StepResult, within } from '../context.js';
import { type StepFields, stepFields } from '../fields.js';
import type { State } from '../state.js';
import type { Step } from './step.js';

export const repeatFields = {
  ...stepFields,
  kind: oneOf('kind', ['repeat']),
  times: z.int().min(1).max(100),
  until: conditionList,
};

export interface RepeatStep extends StepFields {
  kind: 'repeat';
  times: number;
  until: Condition[];
  steps: Step[];
}

/** Runs its steps round after round. It ends as soon as any condition of `until` holds, even within a round. */
export async function repeat(step: RepeatStep, start: State, context: Context): Promise<StepResult> {
  let state = { ...start, unchanged: 0 };
  for (let round = 0; round < step.times; round++) {
    for (const inner of step.steps) {
      state = await context.run(inner, state, within(context, `repeat.${round}/${inner.name}`));
      const met = step.until.find((condition) => holds(condition, state, context));
      if (met) return done(state, `${met} in round ${round + 1}`);
    }
  }
  return done(state, `ended after round ${step.times}`);
}
