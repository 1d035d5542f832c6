import { unknownName } from '../../core/schema.js';
import type { Context, StepResult } from '../context.js';
import { type WriteStep, writeSchema } from '../fields.js';
import type { StepKind } from '../registry.js';
import type { State } from '../state.js';
import { writeCode } from './write-code.js';
import { writeDocument } from './write-document.js';
import { writeRivals } from './write-rivals.js';
import { writeInputs, writeTests } from './write-tests.js';

/** A dialogue that ends in files: code, tests or documents, new or revised. */
function write(step: WriteStep, state: State, context: Context): Promise<StepResult> {
  if (step.produces === 'code') return writeCode(step, state, context);
  if (step.produces === 'tests') return writeTests(step, state, context);
  if (step.produces === 'inputs') return writeInputs(step, state, context);
  if (step.produces === 'rivals') return writeRivals(step, state, context);
  return writeDocument(step, state, context);
}

export const writeKind: StepKind<WriteStep> = {
  schema: writeSchema,
  run: write,
  problems: ({ plan }, notes) => (plan && !notes.includes(plan) ? [unknownName('note', plan, notes)] : []),
};
