import { z } from 'zod';
import { oneOf, strict, unknownName } from '../../core/schema.js';
import { checkPath } from '../../project/paths.js';
import type { Context, StepResult } from '../context.js';
import { dialogueFields, name } from '../fields.js';
import type { StepKind } from '../registry.js';
import type { State } from '../state.js';
import { writeCode } from './write-code.js';
import { writeDocument } from './write-document.js';
import { writeInputs, writeTests } from './write-tests.js';

const writeSchema = strict({
  ...dialogueFields,
  kind: oneOf('kind', ['write']),
  produces: oneOf('product', ['code', 'tests', 'inputs', 'document', 'dependencies']).default('code'),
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
});
export type WriteStep = z.infer<typeof writeSchema>;

/** A dialogue that ends in files: code, tests or documents, new or revised. */
function write(step: WriteStep, state: State, context: Context): Promise<StepResult> {
  if (step.produces === 'code') return writeCode(step, state, context);
  if (step.produces === 'tests') return writeTests(step, state, context);
  if (step.produces === 'inputs') return writeInputs(step, state, context);
  return writeDocument(step, state, context);
}

export const writeKind: StepKind<WriteStep> = {
  schema: writeSchema,
  run: write,
  problems: ({ plan }, notes) => (plan && !notes.includes(plan) ? [unknownName('note', plan, notes)] : []),
};
