import { z } from 'zod';
import { render, templateProblems } from '../../agent/template.js';
import { oneOf, strict } from '../../core/schema.js';
import type { Snapshot } from '../../core/snapshot.js';
import { checksPass } from '../../proof/compare.js';
import { dataFile } from '../../toolchains/cases.js';
import { type Context, done, type StepResult } from '../context.js';
import { stepFields } from '../fields.js';
import type { StepKind } from '../registry.js';
import { hear } from '../spec.js';
import { type Candidate, type State, sameCode } from '../state.js';
import { verdictOn } from '../verdict.js';

const consultSchema = strict({ ...stepFields, kind: oneOf('kind', ['consult']), question: z.string().min(1) }).describe(
  "a person's turn",
);
export type ConsultStep = z.infer<typeof consultSchema>;

/** What a question may use, besides the chain's notes. */
const questionVariables = ['entry', 'verdict'];

const handEdit = 'Edit by hand';

/** A person's turn: an approval, or feedback that every later role sees. They may also edit the files. */
async function consult(step: ConsultStep, start: State, context: Context): Promise<StepResult> {
  const { effects, key } = context;
  const shown = start.best ?? start.working;
  const judged = shown.evidence && (await verdictOn(shown, start, context));
  const verdict = judged ? `${judged.verdict}: ${judged.reason}` : '';
  const question = render(step.question, { ...start.notes, entry: start.target.entry, verdict });
  const answer = await effects.consult(key, question, shown.snapshot);

  const { feedback } = answer;
  const { snapshot, stored } = await withoutStoredData(answer.snapshot, shown, context);
  const state = { ...start, documents: { ...start.documents, ...stored } };
  const findings = feedback ? [{ text: feedback }] : [];
  const review = { approved: !feedback, findings, claims: shown.review?.claims ?? [], stale: false };
  const edited = !sameCode({ snapshot }, shown);
  if (!edited && !feedback) {
    const working = { ...shown, review };
    return done({ ...state, working, best: state.best && working }, 'approved');
  }

  const revision = { snapshot, message: handEdit, author: 'User' };
  const paths = Object.keys({ ...shown.snapshot, ...snapshot }).filter(
    (path) => shown.snapshot[path]?.hash !== snapshot[path]?.hash,
  );
  if (edited) await effects.emit({ type: 'revision', key, parent: shown.snapshot, snapshot, paths, origins: [] });
  const changes = edited ? { snapshot, history: [...shown.history, revision], evidence: null } : {};
  // The person outranks the checks, so no earlier candidate may come back, and the tests are open to dispute again.
  const next = { ...state, working: { ...shown, ...changes, review }, best: null, upheld: [], rivals: [] };
  if (!feedback) return done(next, 'approved, with edits');
  return done(await hear({ ...next, feedback: [...state.feedback, feedback] }, feedback, context), 'feedback');
}

/**
 * Trying a program leaves its data behind, and every check would start from that data. So a new data file that
 * the code names, and worked without, is delivered but not checked. An existing project has its own rules for what to ignore.
 */
async function withoutStoredData(
  given: Snapshot,
  shown: Candidate,
  { effects, task }: Context,
): Promise<{ snapshot: Snapshot; stored: Snapshot }> {
  const worked = !task.repo && shown.evidence !== null && checksPass(shown.evidence);
  const code = worked ? [...(await effects.workspace.read(shown.snapshot)).values()].join('\n') : '';
  const isStored = (path: string): boolean =>
    !Object.hasOwn(shown.snapshot, path) && dataFile.test(path) && code.includes(path.split('/').at(-1) ?? path);
  const files = Object.entries(given);
  return {
    snapshot: Object.fromEntries(files.filter(([path]) => !isStored(path))),
    stored: Object.fromEntries(files.filter(([path]) => isStored(path))),
  };
}

export function editedByHand({ history }: Candidate, path: string): boolean {
  return history.some(({ message, snapshot }, at) => {
    const hash = snapshot[path]?.hash;
    return message === handEdit && hash !== undefined && hash !== history[at - 1]?.snapshot[path]?.hash;
  });
}

export const consultKind: StepKind<ConsultStep> = {
  schema: consultSchema,
  run: consult,
  problems: ({ question }, notes) => templateProblems(question, [...questionVariables, ...notes]),
};
