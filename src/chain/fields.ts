import { z } from 'zod';
import { estimatorNames } from '../confidence/estimators.js';
import { gateModes } from '../core/lookup.js';
import { duration, oneOf, strict } from '../core/schema.js';
import { conditionList } from './conditions.js';

export const name = z
  .string()
  .regex(/^[a-z][a-z0-9_-]*$/i, 'Use letters, digits, "-" and "_", and start with a letter.');
export const temperature = z.number().min(0).max(2);

/** What every step has. It runs when all of `when` hold and none of `unless` does. */
export const stepFields = { name, when: conditionList, unless: conditionList };

/** What every step that is a dialogue has. */
export const dialogueFields = {
  ...stepFields,
  instructor: name.optional(),
  assistant: name,
  /** A few words that name the subtask in the inception prompt. */
  subtask: z.string().optional(),
  prompt: z.string().min(1),
  rounds: z.int().min(1).max(100).default(10),
  retries: z.int().min(0).max(10).default(2),
  timeout: duration.default('30m'),
  clarify: z.boolean().default(false),
  temperature: temperature.optional(),
  gate: z.boolean().default(false),
};

/** How a chain's gated steps are gated. */
export const gateSchema = strict({
  mode: oneOf('gate mode', gateModes).default('calibrated'),
  estimator: oneOf('estimator', estimatorNames).default('mean-prob'),
  /** Which of two replies goes on: the one with the better evidence, or the second, as published. */
  keep: oneOf('choice', ['evidence', 'second']).default('evidence'),
  /** The characters of reference material that one phase may use. */
  budget: z.int().min(0).default(4000),
  /** How often the mode `random` fires. */
  rate: z.number().min(0).max(1).default(0.1),
});

export type StepFields = z.infer<z.ZodObject<typeof stepFields>>;
export type DialogueFields = z.infer<z.ZodObject<typeof dialogueFields>>;
