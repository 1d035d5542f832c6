import { type Context, within } from '../chain/context.js';
import { weigh } from '../chain/selection.js';
import { type Candidate, type State, sameCode, specOf } from '../chain/state.js';
import { examine } from '../chain/steps/check.js';
import { mergeClaims } from '../chain/steps/review.js';
import type { Evidence, Part } from '../core/evidence.js';
import type { Refused, Report } from '../core/result.js';
import type { Halt } from '../core/tools.js';
import { judge } from '../proof/verdict.js';
import { assessParts } from '../spec/parts.js';
import { asChecked } from '../spec/spec.js';
import { asAnswer, asChange, asProject, type Deliverable } from './deliverable.js';
import { reviewFindings } from './review-report.js';

type Judged = Pick<Report, 'verdict' | 'reason'>;
type Checked = Candidate & { evidence: Evidence };

/** Every run ends here: the same model-free checks give the verdict. Nothing is published yet. */
export async function conclude(state: State, choice: 'best' | 'latest', context: Context): Promise<Deliverable> {
  const { repo } = context.task;
  if (repo?.deliver === 'answer') return { report: asAnswer(state) };
  const chosen = await choose(state, choice, context);
  const { snapshot, evidence, packages, review, refused = [], summaries = [] } = chosen;
  const { halted } = state;
  const report: Report = {
    ...qualified(judge(evidence), refused, halted),
    target: state.target,
    spec: asChecked(specOf(state, context.task), evidence.results),
    checks: evidence.results,
    withdrawn: state.suite.withdrawn,
    parts: await partsOf(chosen, state, context),
    findings: review?.stale === false ? review.findings : [],
    ...(refused.length > 0 && { refused }),
    ...(summaries.length > 0 && { summary: summaries.join('\n\n') }),
    ...(halted && { halted }),
    packages,
    snapshot,
    commands: {},
  };
  if (!repo) return asProject(report, chosen.history, state, context);
  if (repo.deliver !== 'findings') return { report: await asChange(report, repo, chosen.subject, state, context) };
  return { report: { ...report, review: await reviewFindings(state, evidence, context) } };
}

/** Work that was cut short is not proven whole, whatever the checks say. */
function qualified(judged: Judged, refused: Refused[], halted: Halt | undefined): Judged {
  const verdict = judged.verdict === 'failed' ? 'failed' : 'unproven';
  if (halted) return { verdict, reason: `The ${halted.role} stopped before the work was done. ${judged.reason}` };
  if (judged.verdict !== 'passed' || !refused.some(({ open }) => open)) return judged;
  return { verdict, reason: 'Every check passes, but a step of the work ended unresolved.' };
}

async function partsOf({ snapshot, evidence, review }: Checked, state: State, context: Context): Promise<Part[]> {
  const { suite } = state;
  const cases = suite.cases.filter(({ id }) => !suite.withdrawn.some((test) => test.id === id));
  // What an earlier version lacked may since have been added.
  const reviewed = review?.claims.filter((claim) => claim.present || !review.stale) ?? [];
  const passing = cases.filter(({ id }) =>
    evidence.results.some((check) => check.id === id && check.status === 'pass'),
  );
  const tested = passing
    .flatMap(({ id, parts = [] }) => parts.map((part) => ({ part, present: true, checks: [id] })))
    // The Tester named the parts before there was code, so a review that found one missing knows better.
    .filter(({ part }) => !reviewed.some((claim) => claim.part === part && !claim.present));
  const claims = mergeClaims([...reviewed, ...tested]);
  const files = await context.effects.workspace.files(snapshot);
  const parts = specOf(state, context.task).parts.filter(({ earlier }) => !earlier);
  return assessParts({ parts, files, cases, evidence, claims });
}

async function choose(state: State, choice: 'best' | 'latest', context: Context): Promise<Checked> {
  const checked = (candidate: Candidate, where: Context): Promise<Checked> =>
    examine(candidate, state.target, state.suite, where);
  const latest = await checked(state.working, context);
  if (choice === 'latest' || !state.best || sameCode(latest, state.best)) return latest;
  const best = await checked(state.best, within(context, 'best'));
  return (await weigh(latest, best, context)).kept ? latest : best;
}
