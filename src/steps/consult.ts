import { z } from 'zod';
import { oneOf, strict } from '../core/schema.js';
import { render } from '../dialogue/template.js';
import { judge } from '../verify/verdict.js';
import { type Context, done, type StepResult } from './context.js';
import { stepFields } from './fields.js';
import { type State, sameCode } from './state.js';

export const consultSchema = strict({ ...stepFields, kind: oneOf('kind', ['consult']), question: z.string().min(1) });
export type ConsultStep = z.infer<typeof consultSchema>;

/** What a question may use, besides the chain's notes. */
export const questionVariables = ['entry', 'verdict'];

/** A person's turn: an approval, or feedback that every later role sees. They may also edit the files. */
export async function consult(step: ConsultStep, state: State, context: Context): Promise<StepResult> {
  const { effects, key } = context;
  const shown = state.best ?? state.working;
  const verdict = shown.evidence ? Object.values(judge(shown.evidence)).join(': ') : '';
  const question = render(step.question, { ...state.notes, entry: state.target.entry, verdict });
  const answer = await effects.consult(key, question, shown.snapshot);

  const { feedback, snapshot } = answer;
  const findings = feedback ? [{ text: feedback }] : [];
  const review = { approved: !feedback, findings, claims: shown.review?.claims ?? [], stale: false };
  const edited = !sameCode(answer, shown);
  if (!edited && !feedback) {
    const working = { ...shown, review };
    return done({ ...state, working, best: state.best && working }, 'approved');
  }

  const revision = { snapshot, message: 'Edit by hand', author: 'User' };
  const paths = Object.keys({ ...shown.snapshot, ...snapshot }).filter(
    (path) => shown.snapshot[path]?.hash !== snapshot[path]?.hash,
  );
  if (edited) await effects.emit({ type: 'revision', key, parent: shown.snapshot, snapshot, paths, origins: [] });
  const changes = edited ? { snapshot, history: [...shown.history, revision], evidence: null } : {};
  // The person outranks the checks, so no earlier candidate may come back, and the tests are open to dispute again.
  const next = { ...state, working: { ...shown, ...changes, review }, best: null, upheld: [] };
  return done(
    { ...next, feedback: [...state.feedback, ...findings.map(({ text }) => text)] },
    feedback ? 'feedback' : 'approved, with edits',
  );
}
