import { z } from 'zod';
import { duration, oneOf, strict } from '../core/schema.js';
import { checkPath } from '../project/paths.js';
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
  /** Without one, the assistant works alone. */
  instructor: name.optional(),
  assistant: name,
  /** A few words that name the subtask in the inception prompt. */
  subtask: z.string().optional(),
  /** The first message. */
  prompt: z.string().min(1),
  rounds: z.int().min(1).max(100).default(10),
  /** How often an unusable reply is asked for again. */
  retries: z.int().min(0).max(10).default(2),
  timeout: duration.default('30m'),
  /** The assistant may ask the instructor, with `<ASK>`. */
  clarify: z.boolean().default(false),
  /** By default the chain's. */
  temperature: temperature.optional(),
  /** What the assistant may call, if its model can. */
  tools: z.array(z.string()).optional(),
  /** How many of its replies may be calls. */
  turns: z.int().min(1).max(500).optional(),
};

export type StepFields = z.infer<z.ZodObject<typeof stepFields>>;
export type DialogueFields = z.infer<z.ZodObject<typeof dialogueFields>>;

/** The kind `write`, whose products each have a file of their own. */
export const writeSchema = strict({
  ...dialogueFields,
  kind: oneOf('kind', ['write']),
  produces: oneOf('product', ['code', 'tests', 'inputs', 'rivals', 'document', 'dependencies']).default('code'),
  /** For code: the note whose list of files is to be written. */
  plan: name.optional(),
  /** For code or inputs from a weak model: begin the reply for it, and end it at the closing fence. */
  begin: z.boolean().default(false),
  /** For code: add forgotten standard imports, with no model. */
  mend: z.boolean().default(false),
  /** For a document. */
  file: z
    .string()
    .refine((file) => 'path' in checkPath(file), 'Give a relative path inside the project.')
    .default('README.md'),
}).describe('ends in files');
export type WriteStep = z.infer<typeof writeSchema>;
