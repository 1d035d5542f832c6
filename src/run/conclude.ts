import { type Context, within } from '../chain/context.js';
import { revise } from '../chain/revision.js';
import { weigh } from '../chain/selection.js';
import { type Candidate, type State, sameCode } from '../chain/state.js';
import { examine } from '../chain/steps/check.js';
import { verdictOn } from '../chain/verdict.js';
import type { Evidence } from '../core/evidence.js';
import type { Report } from '../core/result.js';
import { differing, type Snapshot } from '../core/snapshot.js';
import { asAnswer, asChange, asProject, asTests, type Deliverable } from './deliverable.js';
import { reviewFindings } from './review-report.js';

type Checked = Candidate & { evidence: Evidence };

/** Every run ends here: the same model-free checks give the verdict. Nothing is published yet. */
export async function conclude(reached: State, choice: 'best' | 'latest', context: Context): Promise<Deliverable> {
  const { repo } = context.task;
  if (repo?.deliver === 'answer') return { report: asAnswer(reached) };
  const { state, chosen } = await formatted(reached, await choose(reached, choice, context), context);
  const { snapshot, evidence, packages, refused = [], summaries = [] } = chosen;
  const { halted, untested } = state;
  const report: Report = {
    ...(await verdictOn(chosen, state, context)),
    target: state.target,
    withdrawn: state.suite.withdrawn,
    ...(untested && { untested }),
    ...(refused.length > 0 && { refused }),
    ...(summaries.length > 0 && {
      summary: [...new Set(summaries.flatMap((text) => text.split('\n\n')))].join('\n\n'),
    }),
    ...(halted && { halted }),
    packages,
    snapshot,
    commands: {},
  };
  if (!repo) return asProject(report, chosen.history, state, context);
  if (repo.deliver === 'tests') return { report: await asTests(report, repo, state, context) };
  if (repo.deliver !== 'findings') return { report: await asChange(report, repo, chosen.subject, state, context) };
  return { report: { ...report, review: await reviewFindings(state, evidence, context) } };
}

async function choose(state: State, choice: 'best' | 'latest', context: Context): Promise<Checked> {
  const checked = (candidate: Candidate, where: Context): Promise<Checked> =>
    examine(candidate, state.target, state.suite, where);
  const latest = await checked(state.working, context);
  if (choice === 'latest' || !state.best || sameCode(latest, state.best)) return latest;
  const best = await checked(state.best, within(context, 'best'));
  return (await weigh(latest, best, context)).kept ? latest : best;
}

/** The code and the Tester's files as the project's own formatter leaves them, checked again if it changed any. */
async function formatted(state: State, chosen: Checked, context: Context): Promise<{ state: State; chosen: Checked }> {
  const { target, suite } = state;
  const { effects, signal, task } = context;
  if (task.repo?.deliver === 'findings' || task.repo?.deliver === 'tests') return { state, chosen };
  const whole = { ...chosen.snapshot, ...suite.files };
  const all = await effects.format({ target, snapshot: whole, packages: chosen.packages }, signal);
  if (differing(whole, all).length === 0) return { state, chosen };
  const part = (own: Snapshot): Snapshot =>
    Object.fromEntries(Object.keys(own).map((path) => [path, all[path] ?? null]));
  const where = within(context, 'format');
  const change = {
    key: where.key,
    snapshot: part(chosen.snapshot),
    origins: [],
    subject: 'Format the code',
    author: 'Surefoot',
  };
  const candidate = { ...(await revise(chosen, change, where)), review: chosen.review };
  const tidy = { ...suite, files: part(suite.files) };
  return { state: { ...state, suite: tidy }, chosen: await examine(candidate, target, tidy, where) };
}
