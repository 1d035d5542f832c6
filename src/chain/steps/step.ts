import { z } from 'zod';
import { strict, unknownName } from '../../core/schema.js';
import { type DrawStep, draw, drawSchema } from '../../papers/art/draw.js';
import type { Context, StepResult } from '../context.js';
import type { State } from '../state.js';
import { type AgreeStep, agree, agreeSchema } from './agree.js';
import { type CheckStep, check, checkSchema } from './check.js';
import { type ConsultStep, consult, consultSchema } from './consult.js';
import { type CritiqueStep, critique, critiqueSchema } from './critique.js';
import { type DiscussStep, discuss, discussSchema } from './discuss.js';
import { type ExploreStep, explore, exploreSchema } from './explore.js';
import { type LocateStep, locate, locateSchema } from './locate.js';
import { type RepeatStep, repeat, repeatFields, type SampleStep, sample, sampleFields } from './loops.js';
import { type ReviewStep, review, reviewSchema } from './review.js';
import { type WriteStep, write, writeSchema } from './write.js';

type ProjectStep = LocateStep | ExploreStep | CritiqueStep;
export type Step =
  | ProjectStep
  | DiscussStep
  | WriteStep
  | ReviewStep
  | CheckStep
  | AgreeStep
  | ConsultStep
  | DrawStep
  | RepeatStep
  | SampleStep;

const kinds = { discuss, write, review, check, agree, consult, draw, repeat, sample, locate, explore, critique };

export function perform(step: Step, state: State, context: Context): Promise<StepResult> {
  const run = kinds[step.kind] as (step: Step, state: State, context: Context) => Promise<StepResult>;
  return run(step, state, context);
}

const stepSchema: z.ZodType<Step> = z.lazy(() =>
  z.discriminatedUnion(
    'kind',
    [
      discussSchema,
      writeSchema,
      reviewSchema,
      checkSchema,
      agreeSchema,
      locateSchema,
      exploreSchema,
      critiqueSchema,
      consultSchema,
      drawSchema,
      strict({ ...repeatFields, steps: stepsSchema }),
      strict({ ...sampleFields, steps: stepsSchema }),
    ],
    { error: ({ input }) => unknownName('step kind', String(Object(input).kind ?? ''), Object.keys(kinds)) },
  ),
);

/** A step with no name takes its kind, with a number from the second on. */
function withNames(steps: unknown): unknown {
  if (!Array.isArray(steps)) return steps;
  const seen = new Map<string, number>();
  return steps.map((step: Record<string, unknown> | null) => {
    if (typeof step?.kind !== 'string' || step.name !== undefined) return step;
    const count = (seen.get(step.kind) ?? 0) + 1;
    seen.set(step.kind, count);
    return { ...step, name: count === 1 ? step.kind : `${step.kind}-${count}` };
  });
}

export const stepsSchema: z.ZodType<Step[]> = z.preprocess(withNames, z.array(stepSchema).min(1));
