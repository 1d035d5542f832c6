import { z } from 'zod';
import { oneOf, strict } from '../../core/schema.js';
import { type Condition, conditionList, holds } from '../conditions.js';
import { allSteps, type Context, done, type Step, type StepResult, within } from '../context.js';
import { type StepFields, stepFields, temperature } from '../fields.js';
import type { StepKind } from '../registry.js';
import type { State } from '../state.js';

const repeatFields = {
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
async function repeat(step: RepeatStep, start: State, context: Context): Promise<StepResult> {
  let state = { ...start, unchanged: 0 };
  for (let round = 0; round < step.times; round++) {
    for (const inner of step.steps) {
      state = await context.run(inner, state, within(context, `repeat.${round}/${inner.name}`));
      if (state.halted) return done(state, `halted in round ${round + 1}`);
      const met = step.until.find((condition) => holds(condition, state, context));
      if (met) return done(state, `${met} in round ${round + 1}`);
    }
  }
  return done(state, `ended after round ${step.times}`);
}

const sampleFields = {
  ...stepFields,
  kind: oneOf('kind', ['sample']),
  times: z.int().min(1).max(100),
  until: conditionList,
  /** One for each try; the last serves the rest. */
  temperatures: z.array(temperature).min(1).default([0.2, 0.8]),
};

export interface SampleStep extends StepFields {
  kind: 'sample';
  times: number;
  until: Condition[];
  temperatures: number[];
  steps: Step[];
}

/** Fresh tries from the same code. Each inherits only the suite and the best candidate, and the best goes on. */
async function sample(step: SampleStep, start: State, context: Context): Promise<StepResult> {
  let state = start;
  for (let attempt = 0; attempt < step.times; attempt++) {
    const warm = { ...context, temperature: step.temperatures[attempt] ?? step.temperatures.at(-1) ?? 0 };
    state = { ...state, working: { ...start.working, evidence: null }, notes: start.notes, unchanged: 0, setback: '' };
    for (const inner of step.steps) {
      state = await context.run(inner, state, within(warm, `sample.${attempt}/${inner.name}`));
    }
    if (state.halted) return done(state, `halted in try ${attempt + 1}`);
    state = { ...state, working: state.best ?? state.working, unchanged: 0, setback: '' };
    const met = step.until.find((condition) => holds(condition, state, context));
    if (met) return done(state, `${met} in try ${attempt + 1}`);
  }
  return done(state, `kept the best of ${step.times} tries`);
}

export const repeatKind: StepKind<RepeatStep> = {
  schema: strict(repeatFields).describe('runs its steps round after round'),
  run: repeat,
  holdsSteps: true,
};

export const sampleKind: StepKind<SampleStep> = {
  schema: strict(sampleFields).describe('runs its steps afresh each time, and keeps the best'),
  run: sample,
  holdsSteps: true,
  problems: ({ steps }) =>
    allSteps(steps).some(({ kind }) => kind === 'check')
      ? []
      : ['Samples are compared by their checks. Add a step of the kind "check".'],
};
