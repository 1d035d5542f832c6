import type { CheckResult, Evidence, Question } from '../core/evidence.js';
import type { Report } from '../core/result.js';
import type { Spec } from '../core/spec.js';
import { earlierParts } from '../proof/earlier.js';
import { assessParts } from '../proof/parts.js';
import { areDocuments, count, faultsIn, judge } from '../proof/verdict.js';
import { weakenedTests } from '../proof/weakened.js';
import { asChecked } from '../spec/spec.js';
import type { Context } from './context.js';
import { type Candidate, type State, sameCode, specOf } from './state.js';
import { examine } from './steps/check.js';
import { doubtOfSample, tooFewExamples } from './weak-proof.js';

type Judged = Pick<
  Report,
  'verdict' | 'reason' | 'spec' | 'checks' | 'parts' | 'earlier' | 'findings' | 'questions' | 'challenge' | 'weakened'
>;

/** Checks a candidate, and then its checks. One that is known to be wrong, or is only under review, is not challenged. */
export async function challenged(candidate: Candidate, state: State, context: Context): Promise<Evidence> {
  const { target, suite } = state;
  const { evidence } = await examine(candidate, target, suite, context);
  const mayConfirm = ({ compares, kind }: CheckResult): boolean =>
    kind === 'suite' || (compares && kind !== 'own-test');
  if (faultsIn(evidence).length > 0 || !evidence.results.some(mayConfirm) || context.task.repo?.deliver === 'findings')
    return evidence;
  const rivals = (state.rivals ?? []).filter((snapshot) => !sameCode({ snapshot }, candidate));
  const { generated } = state;
  const upheld = state.upheld.filter(() => context.effects.profile('tester').strength !== 'weak');
  const challenge = {
    rivals,
    doubted: await context.effects.doubts(candidate.snapshot),
    ...(generated && { generated }),
    ...(faultsIn(evidence, upheld).length > 0 && { upheld }),
    ...(isRefactoring(specOf(state, context.task), context.task.requirement) && { refactoring: true }),
  };
  return (await examine(candidate, target, suite, { ...context, key: `${context.key}/challenge` }, challenge)).evidence;
}

const isRead = ({ author, parts }: Spec): boolean => author === 'model' && parts.length > 0;

/** With no model's reading, such as of a log or of bare commits, the words alone say whether behaviour is to stay. */
function isRefactoring(spec: Spec, words: string): boolean {
  if (isRead(spec)) return Boolean(spec.refactoring);
  return /\b(?:refactor|renam)/i.test(words) && !/\b(?:fix(?:e[sd])?|bug(?:fix)?|feat)\b/i.test(words);
}

/** Each question once, however many survivors raise it. */
export function openQuestions({ challenge }: Evidence, { unsettleable = [] }: State): Question[] {
  const open = challenge?.questions.filter(({ id }) => !unsettleable.includes(id)) ?? [];
  return open.filter((one) => open.find(({ input }) => input === one.input) === one);
}

/** The verdict on a candidate, with all that it rests on. It calls no model. */
export async function verdictOn(candidate: Candidate, state: State, context: Context): Promise<Judged> {
  const { task, effects } = context;
  const { snapshot, review, refused = [] } = candidate;
  const evidence = await challenged(candidate, state, context);
  const spec = asChecked(specOf(state, task), evidence.results);
  const refactoring = isRefactoring(spec, task.requirement);
  const held: Spec = { ...spec, stack: state.target, refactoring, author: isRead(spec) ? 'model' : 'rule' };
  const isCapable = (role: string): boolean => effects.profile(role).strength !== 'weak';
  const [before, after] = [await effects.workspace.files({}), await effects.workspace.files(snapshot)];
  const assessed = assessParts({
    spec: held,
    requirement: [task.requirement, ...state.feedback].join('\n'),
    files: await effects.workspace.files({ ...state.suite.files, ...snapshot }),
    cases: state.suite.cases,
    results: evidence.results,
    // What an earlier version lacked may since have been added.
    claims: review?.claims.filter((claim) => claim.present || !review.stale) ?? [],
    approved: review?.approved && !review.stale && isCapable('reviewer'),
  });
  const outdated = spec.replaced.flatMap(({ tests }) => tests).join('\n');
  const inText = weakenedTests(
    before,
    after,
    Object.keys(snapshot),
    task.testCommand,
    task.quoted ? '' : task.requirement,
  );
  const inRuns = evidence.results.flatMap(({ lost = [] }) => lost);
  const weakened = [...inText, ...inRuns.filter(({ path }) => !inText.some((one) => one.path === path))].filter(
    ({ test }) => !test || !outdated.includes(test),
  );
  const questions = openQuestions(evidence, state);
  // A weak model's findings are near chance, so they are shown and block nothing.
  const findings = review && isCapable('reviewer') ? review.findings.length : 0;
  const earlier = earlierParts(spec, evidence.results);
  const passedOver = earlier.filter(({ tests }) =>
    tests.some(({ title, status }) => status === 'not-run' && after.has(title.split('::')[0] ?? '')),
  ).length;
  const broken = earlier.find(({ status }) => status === 'broken');
  const open = [
    passedOver > 0 &&
      Object.keys(snapshot).length > 0 &&
      `the project's own tests did not run those of ${count(passedOver, 'earlier part')}`,
    state.halted && `the ${state.halted.role} stopped before the work was done`,
    tooFewExamples(held, assessed.confirming, context),
    assessed.confirming.length > 0 && doubtOfSample(state, evidence, questions),
    refused.some((one) => one.open) && 'a step of the work ended unresolved',
    findings > 0 &&
      `${count(findings, 'finding')} of the review ${review?.stale ? 'had a fix that nobody reviewed' : `${findings > 1 ? 'are' : 'is'} open`}`,
  ];
  const { verdict, reason } = judge({
    ...{ ...assessed, evidence, questions },
    spec: held,
    weakened,
    upheld: state.upheld.filter(() => isCapable('tester')),
    explained: state.explained,
    open: open.filter((clause): clause is string => Boolean(clause)),
  });
  const opening = broken && verdict === 'failed' ? `It breaks what was asked for earlier: “${broken.text}” ` : '';
  const isProse =
    task.repo?.deliver === 'tests' &&
    verdict === 'unproven' &&
    spec.parts.length === 0 &&
    !evidence.results.some(({ status }) => status === 'fail') &&
    areDocuments(Object.keys(snapshot));
  const explain = (check: CheckResult): CheckResult => {
    const said = check.status === 'fail' && state.explained?.[check.id];
    return said ? { ...check, detail: `The Tester says: ${said}\n${check.detail}` } : check;
  };
  const { questions: _all, ...challenge } = evidence.challenge ?? { questions: [] };
  return {
    ...{ verdict, spec, parts: assessed.parts },
    reason: isProse
      ? 'Only documents have changed, so there is no behaviour to prove. No check newly fails.'
      : opening + reason,
    checks: (assessed.confirming.length > 0 ? evidence.results : evidence.results.map(unlessIdle)).map(explain),
    findings: review?.stale === false ? review.findings : [],
    questions: questions.map(({ trial, rival, ...shown }) => shown),
    ...('tried' in challenge && { challenge }),
    ...(earlier.length > 0 && { earlier }),
    ...(weakened.length > 0 && { weakened }),
  };
}

/** A start that ended for want of a file has shown next to nothing, unless some other check gave it one. */
function unlessIdle(result: CheckResult): CheckResult {
  return result.kind === 'start' && result.errorType === 'no-file' ? { ...result, status: 'not-run' } : result;
}
