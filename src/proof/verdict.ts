import type { Challenge, CheckResult, Evidence, Question, Verdict, Weakening } from '../core/evidence.js';
import type { Spec } from '../core/spec.js';
import { isQualified } from './commands.js';
import { failures } from './compare.js';
import type { Assessed } from './parts.js';
import { isOpenStub } from './static-checks.js';

/** All that a verdict rests on. */
export interface Grounds extends Assessed {
  /** After the challenge. */
  evidence: Evidence;
  spec: Pick<Spec, 'author' | 'unchecked' | 'refactoring'>;
  /** Those that nobody has settled. */
  questions?: Question[];
  weakened?: Weakening[];
  /** The failing tests that a capable Tester has looked at again and stands by. */
  upheld?: string[];
  /** What the Tester says that those show, by their ids. */
  explained?: Record<string, string>;
  /** What else is open, such as a finding, each as a clause. */
  open?: string[];
}

export function judge(grounds: Grounds): { verdict: Verdict; reason: string } {
  const faults = faultsIn(grounds.evidence, grounds.upheld);
  if (faults.length > 0) {
    const verb = faults.length === 1 ? 'A check fails' : `${faults.length} checks fail`;
    const told = faults.map((fault) => grounds.explained?.[fault.id]?.replace(/[.。]$/, '') ?? withErrorType(fault));
    return { verdict: 'failed', reason: `${verb}: ${list([...new Set(told)])}.` };
  }
  const gaps = [...(grounds.open ?? []), ...lacking(grounds)];
  const { confirming } = grounds;
  const isWritten = ({ kind }: CheckResult): boolean => kind === 'case' || kind === 'agreed' || kind === 'test';
  const passing = grounds.evidence.results.filter(
    (one) => confirming.includes(one) || (confirming.length > 0 && one.status === 'pass' && isWritten(one)),
  );
  const met = whoseResults(passing);
  if (gaps.length === 0) {
    const all = passing.length === 1 ? 'It was' : 'Each was';
    const some = `${confirming.length} of them ${confirming.length === 1 ? 'was' : 'were'}`;
    const seen = `${confirming.length < passing.length ? some : all} seen to fail on a wrong program.`;
    const { results } = grounds.evidence;
    const unrun = results.filter(({ status }) => status === 'not-run').map(({ title }) => title);
    const rest = unrun.length > 0 ? ` Not counted: ${list(unrun)}.` : '';
    const isPlain = !rest && !results.some((check) => isQualified(check) && !check.compares);
    return {
      verdict: 'passed',
      reason: `${isPlain ? 'Every check passes' : 'No check newly fails'}, and the program meets ${met}. ${seen}${rest}`,
    };
  }
  const sentences = gaps.slice(0, 3).map((gap) => `${gap.charAt(0).toUpperCase()}${gap.slice(1)}.`);
  return { verdict: 'unproven', reason: [...sentences, ...(met ? [`It does meet ${met}.`] : [])].join(' ') };
}

/** A manual or a licence has no behaviour that a test could need. */
export const areDocuments = (paths: string[]): boolean =>
  paths.length > 0 &&
  paths.every((path) => /\.(?:md|markdown|rst|adoc)$|(?:^|\/)(?:LICEN[CS]E|README|CHANGELOG)(?:\.txt)?$/.test(path));

/** The failures that show the program to be wrong, as against a model's test that may itself be. */
export function faultsIn(evidence: Evidence, upheld: string[] = []): CheckResult[] {
  const isUpheld = ({ id, kind }: CheckResult): boolean => (kind === 'case' || kind === 'test') && upheld.includes(id);
  return failures(evidence).filter((result) => result.source !== 'tester' || isNameError(result) || isUpheld(result));
}

/** Every check passes, and one compared behaviour with an expected result. Only a challenge makes proof of that. */
export function meetsExpectations({ results }: Evidence): boolean {
  return results.every(({ status }) => status === 'pass') && results.some(({ compares }) => compares);
}

export function lackedTime(challenge?: Pick<Challenge, 'unchecked' | 'aimedAtAll'>): boolean {
  return !challenge?.aimedAtAll && challenge?.unchecked.some(({ why }) => why === 'untried') === true;
}

/** What keeps it from `passed`, the weightiest first, with what the user can do. */
function lacking({ evidence, spec, parts, confirming, wanting, questions = [], weakened = [] }: Grounds): string[] {
  const { results, challenge } = evidence;
  const failing = failures(evidence);
  const notRun = results.filter(
    (result) => result.status === 'not-run' && !isDispensable(result) && !isOpenStub(result),
  );
  // Where a model has read the requirement, a stub that it bears on leaves a part unconfirmed.
  const stubs = spec.author === 'rule' ? results.filter(isOpenStub).flatMap(({ locations = [] }) => locations) : [];
  const examples = spec.unchecked.filter(({ illustrates }) => !illustrates);
  const [missing, untested] = [true, false].map((is) =>
    wanting.filter(({ status }) => (status === 'missing') === is).map(({ text }) => quoted(text)),
  );
  const isIdle = challenge?.passesWithout && !spec.refactoring;
  // Without a model's spec nothing ties a check to a part, so the checks have to reach all of the new code instead.
  const unchecked = spec.author === 'rule' && confirming.length > 0 ? (challenge?.unchecked ?? []) : [];
  const places = (untried: boolean): string[] =>
    unchecked.filter(({ why }) => (why === 'untried') === untried).map(({ path, line }) => `${path}:${line}`);
  const isHurried = lackedTime(challenge) && wanting.every((part) => part.unconfirming);
  const cure = isHurried
    ? 'its tests were not seen to fail in the time, so raise --challenge-time'
    : 'give an example or a test of it';
  const gaps = [
    missing?.[0] &&
      `${count(missing.length, 'part')} of the requirement ${missing[1] ? 'are' : 'is'} missing (${list(missing)})`,
    failing[0] &&
      `${count(failing.length, 'test')} that the model wrote still ${failing[1] ? 'disagree' : 'disagrees'} (${list(failing.map(withErrorType))})`,
    weakened[0] && `the change weakens the project's tests (${list(weakened.map(describeWeakening))})`,
    notRun[0] && `${count(notRun.length, 'check')} could not be run (${list(notRun.map(({ title }) => title))})`,
    stubs[0] &&
      `code is left to be written at ${list(stubs.map(({ path, line }) => `${path}:${line}`))}: write it, or replace any TODO there by a comment that says "deliberate"`,
    examples[0] &&
      `${count(examples.length, 'example')} could not be checked (${list(examples.map(({ reason }) => reason))})`,
    isIdle && 'every check passes without the change too: add a test that needs it, or say that it is a refactoring',
    !isIdle && confirming.length === 0 && `no behaviour was confirmed: ${whyUnconfirmed(evidence)}`,
    questions[0] &&
      `${count(questions.length, 'question')} ${questions[1] ? 'are' : 'is'} open: answer with an example`,
    confirming[0] && untested?.[0] && `no check confirms ${list(untested)}: ${cure}`,
    confirming[0] &&
      spec.author === 'model' &&
      !parts.some(({ checks }) => checks.length > 0) &&
      !untested?.[0] &&
      'the requirement states no behaviour to test',
    places(false)[0] &&
      `no check would notice a fault at ${list(places(false))}: add an example or a test that gets there`,
    places(true)[0] && `the time ran out before ${list(places(true))} could be challenged: raise --challenge-time`,
  ];
  return gaps.filter((gap): gap is string => Boolean(gap));
}

/** No behaviour rests on a linter or a type checker that is not installed, on a flaky test of a model's, or on a suite that has no tests yet. */
function isDispensable({ kind, source, flaky, errorType }: CheckResult): boolean {
  return kind === 'lint' || kind === 'types' || errorType === 'no-tests' || (flaky === true && source === 'tester');
}

function whyUnconfirmed({ results, challenge }: Evidence): string {
  const passing = results.filter(({ status, compares }) => status === 'pass' && compares);
  if (challenge?.ignoresInput) return 'the program prints the same whatever it is given';
  if (passing.length > 0 && passing.every(({ kind }) => kind === 'agreed'))
    return `two of the model's programs agree on ${count(passing.length, 'input')}, but may share a mistake; give an example`;
  if (results.some(({ caught }) => caught)) return 'no test uses the page or window as a user does';
  if (lackedTime(challenge)) return 'the time ran out before any check was seen to fail; raise --challenge-time';
  const hasSuite = challenge && results.some(({ kind, status }) => kind === 'suite' && status === 'pass');
  if (hasSuite || passing.some(({ kind }) => kind !== 'own-test'))
    return 'no check was seen to fail on a wrong program';
  const cure = 'give an example, or a test command';
  return passing.length > 0
    ? `only the Programmer's own tests compare anything; ${cure}`
    : `nothing was compared with an expected result; ${cure}`;
}

export function describeWeakening({ path, test, how }: Weakening): string {
  return how === 'run differently'
    ? `${path} changes how they are run`
    : `${test ? `${test} in ` : ''}${path} is ${how}`;
}

/**
 * A crash on a model's test may only show that the test's input is invalid. An undefined name is a fault
 * whatever the input, unless the program evaluated that input as code.
 */
function isNameError({ kind, errorType, detail }: CheckResult): boolean {
  const undefinedName = errorType === 'NameError' || errorType === 'ReferenceError';
  return (kind === 'case' || kind === 'agreed') && undefinedName && !/<string>|\beval\b/.test(detail);
}

function whoseResults(passing: CheckResult[]): string {
  const from = (wanted: string): number =>
    passing.filter(({ source, kind }) => source === wanted || kind === wanted).length;
  const tester = from('tester') - from('agreed');
  const users = [
    from('user') > 0 && (from('command') > 0 ? 'the test command' : "the project's tests"),
    from('example') > 0 && count(from('example'), 'example'),
  ].filter(Boolean);
  const whose = [
    users.length > 0 && `the user's expected results (${users.join(' and ')})`,
    tester > 0 && `the Tester's expected results (${count(tester, 'model-written test')})`,
    from('agreed') > 0 &&
      `the results on which two of the model's samples agree (${count(from('agreed'), 'model-written input')})`,
  ];
  return whose.filter(Boolean).join(' and ');
}

function withErrorType({ title, errorType }: CheckResult): string {
  return errorType ? `${title} [${errorType}]` : title;
}

function quoted(text: string): string {
  return `"${text.length > 60 ? `${text.slice(0, 59)}…` : text}"`;
}

export function count(n: number, noun: string): string {
  return `${n} ${noun}${n === 1 ? '' : 's'}`;
}

function list(items: string[]): string {
  return [...items.slice(0, 3), ...(items.length > 3 ? [`${items.length - 3} more`] : [])].join('; ');
}
