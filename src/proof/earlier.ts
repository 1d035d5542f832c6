import type { CheckResult, EarlierPart } from '../core/evidence.js';
import type { Spec } from '../core/spec.js';

/** How each behaviour of an earlier request has fared, going by the tests that the project's spec lists for it. */
export function earlierParts({ parts }: Spec, results: CheckResult[]): EarlierPart[] {
  const suites = results.filter(({ kind }) => kind === 'suite' || kind === 'command');
  const ran = suites.flatMap(({ tests = [] }) => tests);
  const isOpaque = suites.length > 0 && suites.every(({ status, tests }) => status === 'pass' && !tests);

  function statusOf(title: string): CheckResult['status'] {
    const again = results.find((one) => one.title === title);
    if (again) return again.status;
    const [, file, name] = /^(\S+?)::(.*)/.exec(title) ?? [];
    if (file === undefined)
      return suites.length > 0 && suites.every(({ status }) => status === 'pass') ? 'pass' : 'not-run';
    const inFile = ran.filter((test) => test.file === file);
    // A test may have been renamed since, and then its file speaks for it.
    const own = inFile.find((test) => test.name === name);
    if (own) return own.status;
    return isOpaque || (inFile.length > 0 && inFile.every(({ status }) => status === 'pass')) ? 'pass' : 'not-run';
  }

  return parts
    .filter(({ earlier, kind }) => earlier && kind === 'behaviour')
    .map(({ number, text, tests: titles }) => {
      const tests = titles.map((title) => ({ title, status: statusOf(title) }));
      const holds = tests.length > 0 && tests.every(({ status }) => status === 'pass');
      const status = tests.some(({ status }) => status === 'fail') ? 'broken' : holds ? 'holds' : 'unchecked';
      return { number, text, status, tests };
    });
}
