import { type Context, within } from '../chain/context.js';
import { weigh } from '../chain/selection.js';
import { type Candidate, type State, sameCode } from '../chain/state.js';
import { examine } from '../chain/steps/check.js';
import { verdictOn } from '../chain/verdict.js';
import type { Evidence } from '../core/evidence.js';
import type { Report } from '../core/result.js';
import { asAnswer, asChange, asProject, asTests, type Deliverable } from './deliverable.js';
import { reviewFindings } from './review-report.js';

type Checked = Candidate & { evidence: Evidence };

/** Every run ends here: the same model-free checks give the verdict. Nothing is published yet. */
export async function conclude(state: State, choice: 'best' | 'latest', context: Context): Promise<Deliverable> {
  const { repo } = context.task;
  if (repo?.deliver === 'answer') return { report: asAnswer(state) };
  const chosen = await choose(state, choice, context);
  const { snapshot, evidence, packages, refused = [], summaries = [] } = chosen;
  const { halted } = state;
  const report: Report = {
    ...(await verdictOn(chosen, state, context)),
    target: state.target,
    withdrawn: state.suite.withdrawn,
    ...(refused.length > 0 && { refused }),
    ...(summaries.length > 0 && { summary: summaries.join('\n\n') }),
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
