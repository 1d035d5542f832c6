import { z } from 'zod';
import { type Phrases, phraseNames } from '../agent/dialogue.js';
import { oneOf, strict } from '../core/schema.js';
import { gateSchema, name, temperature } from './fields.js';
import { type Step, stepsSchema } from './steps/step.js';

export const chainFormat = 1;

const phrases = strict(
  Object.fromEntries(phraseNames.map((key) => [key, z.string()])) as Record<keyof Phrases, z.ZodString>,
);

const effort = strict({
  skip: z.array(name).default([]),
  /** For the `repeat` and `sample` steps of these names. */
  times: z.record(name, z.int().min(1).max(100)).default({}),
});

export const chainSchema = strict({
  format: z
    .literal(chainFormat, `This release reads chains of format ${chainFormat}. A newer format needs a newer Surefoot.`)
    .default(chainFormat),
  name: z.string().min(1),
  description: z.string().default(''),
  /** Which candidate the user gets. */
  deliver: oneOf('choice', ['best', 'latest']).default('best'),
  temperature: temperature.default(0.2),
  /** It works on existing code, so `build` needs `--path`. */
  incremental: z.boolean().default(false),
  /** What a user of this chain should know. Each run says so at its start. */
  remarks: z.array(z.string()).default([]),
  gate: gateSchema.prefault({}),
  /** What `--effort` changes. `normal` is the chain as it stands. */
  efforts: strict({ low: effort.optional(), high: effort.optional() }).optional(),
  constraints: z.string(),
  roles: z.record(name, strict({ title: z.string().min(1), prompt: z.string() })),
  phrases,
  phases: z.array(strict({ name, steps: stepsSchema })).min(1),
});

/** A chain with its defaults and every prompt file filled in. A run stores it, so it resumes without the files. */
export type Chain = z.infer<typeof chainSchema>;

export function allSteps(steps: Step[]): Step[] {
  return steps.flatMap((step) => [step, ...('steps' in step ? allSteps(step.steps) : [])]);
}
