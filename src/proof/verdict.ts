import type { CheckResult, Evidence, Verdict } from '../core/evidence.js';
import { failures, isOwnTest } from './compare.js';

export function judge(evidence: Evidence): { verdict: Verdict; reason: string } {
  const failing = failures(evidence);
  const faults = failing.filter((result) => result.source !== 'tester' || isNameError(result));
  if (faults.length > 0) {
    const verb = faults.length === 1 ? 'A check fails' : `${faults.length} checks fail`;
    return { verdict: 'failed', reason: `${verb}: ${list(faults.map(withErrorType))}.` };
  }

  const met = whoseResults(evidence.results.filter(({ status, compares }) => status === 'pass' && compares));
  const notRun = evidence.results.filter(({ status }) => status === 'not-run');
  if (met && failing.length === 0 && notRun.length === 0) {
    return { verdict: 'passed', reason: `Every check passes, and the program meets ${met}.` };
  }

  const doubts = [
    failing.length > 0 &&
      `${count(failing.length, 'test')} that the model wrote still ${failing.length === 1 ? 'disagrees' : 'disagree'} (${list(failing.map(withErrorType))})`,
    notRun.length > 0 &&
      `${count(notRun.length, 'check')} could not be run (${list(notRun.map(({ title }) => title))})`,
    !met && 'no behaviour was confirmed against an expected result',
  ].filter(Boolean);
  const known = met ? `The program meets ${met}` : 'Nothing is known to be wrong';
  return { verdict: 'unproven', reason: `${known}, but ${doubts.join(', and ')}.` };
}

/**
 * A crash on a model's test may only show that the test's input is invalid. An undefined name is a fault
 * whatever the input, unless the program evaluated that input as code.
 */
function isNameError({ kind, errorType, detail }: CheckResult): boolean {
  const undefinedName = errorType === 'NameError' || errorType === 'ReferenceError';
  return (kind === 'case' || kind === 'agreed') && undefinedName && !/<string>|\beval\b/.test(detail);
}

function whoseResults(passed: CheckResult[]): string {
  const from = (source: string): CheckResult[] => passed.filter((result) => result.source === source);
  const own = from('tester').filter(isOwnTest).length;
  const agreed = from('tester').filter(({ kind }) => kind === 'agreed').length;
  const tester = from('tester').length - own - agreed;
  const users = [
    from('user').length > 0 &&
      (passed.some(({ kind }) => kind === 'command') ? 'the test command' : "the project's tests"),
    from('example').length > 0 && count(from('example').length, 'example'),
  ].filter(Boolean);
  const whose = [
    users.length > 0 && `the user's expected results (${users.join(' and ')})`,
    tester > 0 && `the Tester's expected results (${count(tester, 'model-written test')})`,
    agreed > 0 && `the results on which two of the model's samples agree (${count(agreed, 'model-written input')})`,
    own > 0 && `the Programmer's own expected results (${count(own, 'model-written test')})`,
  ];
  return whose.filter(Boolean).join(' and ');
}

function withErrorType({ title, errorType }: CheckResult): string {
  return errorType ? `${title} [${errorType}]` : title;
}

function count(n: number, noun: string): string {
  return `${n} ${noun}${n === 1 ? '' : 's'}`;
}

function list(items: string[]): string {
  return [...items.slice(0, 3), ...(items.length > 3 ? [`${items.length - 3} more`] : [])].join('; ');
}
