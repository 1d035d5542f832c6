import type { CheckResult, PackageStatus } from '../core/evidence.js';
import type { Files } from '../core/snapshot.js';
import type { Language, Problem } from '../toolchains/language.js';
import { type Bench, notRun, type Outcome } from './bench.js';
import { clip, steady } from './detail.js';

const titles = {
  program: 'There is a program',
  syntax: 'The code parses',
  errors: 'No definite errors',
  placeholders: 'No placeholders',
  packages: 'Every package exists',
  framework: 'The requested packages are used',
};
const maxProblems = 6;
const pass: Outcome = { status: 'pass', detail: '' };
export const isSyntax = ({ errorType }: Problem): boolean => /^(?:Syntax|Indentation|Tab)Error$/.test(errorType);

/** The program without the tests beside it: a fault in those is the fault of a model-written test. */
export function programFiles({ project }: Bench, language: Language): Files {
  return new Map([...project.files].filter(([path]) => path === project.entry || !language.isTest(path)));
}

/** `needed` is what became of each package that the program imports. */
export async function staticChecks(bench: Bench, language: Language, needed: PackageStatus[]): Promise<CheckResult[]> {
  const files = programFiles(bench, language);
  const requested = language.requested(bench.requirement);
  const result = (kind: keyof typeof titles, outcome: Outcome): CheckResult => ({
    id: `static:${kind}`,
    kind,
    source: 'static',
    title: titles[kind],
    compares: false,
    ...outcome,
  });
  const program = programOutcome(files, bench.project.entry);
  if (program.status === 'fail') return [result('program', program)];

  const report = (problems: Problem[]): Outcome => problemOutcome(problems, files, bench.project.dir);
  const found = (await bench.toolchain.staticErrors(bench.project))?.filter(({ path }) => files.has(path));
  const syntax = found?.filter(isSyntax) ?? [];
  for (const [path, text] of syntax.length > 0 ? [] : files) {
    if (language.isSource(path) && !(await language.parses(path, text))) {
      syntax.push({ path, line: 0, message: 'the file does not parse', errorType: 'SyntaxError' });
    }
  }
  const unchecked =
    syntax.length > 0 ? 'The code does not parse.' : `There is no static checker for ${language.title}.`;
  return [
    result('program', program),
    result('syntax', found || syntax.length > 0 ? report(syntax) : notRun(unchecked)),
    result('errors', found && syntax.length === 0 ? report(found) : notRun(unchecked)),
    result('placeholders', found ? report(await language.placeholders(files)) : await placeholdersIfAny()),
    result('packages', packageOutcome(needed)),
    ...(requested.length > 0 ? [result('framework', frameworkOutcome(requested, needed))] : []),
  ];

  // Without a parser, finding none shows nothing.
  async function placeholdersIfAny(): Promise<Outcome> {
    const placeholders = await language.placeholders(files);
    return placeholders.length > 0 ? report(placeholders) : notRun(unchecked);
  }
}

function programOutcome(files: Files, entry: string): Outcome {
  const text = files.get(entry);
  const code = text?.split('\n').some((line) => !/^\s*(?:$|#(?!include)|\/\/)/.test(line));
  if (code) return pass;
  const detail = text === undefined ? `There is no ${entry}, where the program must start.` : `${entry} has no code.`;
  return { status: 'fail', errorType: 'no-program', detail };
}

export function problemOutcome(problems: Problem[], files: Files, dir: string): Outcome {
  const [first] = problems;
  if (!first) return pass;
  const shown = problems.slice(0, maxProblems);
  const lines = shown.map(({ path, line, errorType, message }) => {
    const code = files.get(path)?.split('\n')[line - 1]?.trim();
    const place = line > 0 ? `${path}:${line}` : path;
    return clip(steady(`${place}: ${errorType}: ${message}`, [dir]), 2) + (code ? `\n    ${clip(code)}` : '');
  });
  if (problems.length > shown.length) lines.push(`and ${problems.length - shown.length} more`);
  const locations = shown.map(({ path, line }) => ({ path, line: Math.max(line, 1) }));
  return { status: 'fail', errorType: first.errorType, detail: lines.join('\n'), locations };
}

function packageOutcome(needed: PackageStatus[]): Outcome {
  const unknown = needed.filter(({ status }) => status === 'unknown').map(({ name }) => name);
  if (unknown.length > 0) {
    const detail = `The registry has no package named ${unknown.join(', ')}. Use a real package or the standard library, or write the missing module.`;
    return { status: 'fail', errorType: 'unknown-package', detail };
  }
  const absent = whyAbsent(needed);
  return absent ? notRun(absent) : pass;
}

/** Why the program cannot be run as written, if a package is the reason. */
export function whyAbsent(needed: PackageStatus[]): string | undefined {
  const reasons = { declined: 'was not agreed to', failed: 'did not install', unknown: 'does not exist' };
  const absent = needed.flatMap(({ name, status }) =>
    status === 'installed' ? [] : `${name}, which ${reasons[status]}`,
  );
  return absent.length > 0 ? `It needs the package ${absent.join('; and ')}.` : undefined;
}

function frameworkOutcome(requested: string[], needed: PackageStatus[]): Outcome {
  const unused = requested.filter((wanted) => !needed.some(({ name }) => samePackage(name, wanted)));
  if (unused.length === 0) return pass;
  const detail = `The requirement asks for ${unused.join(', ')}, which the code does not use.`;
  return { status: 'fail', errorType: 'missing-framework', detail };
}

export function samePackage(a: string, b: string): boolean {
  const normal = (name: string): string => name.toLowerCase().replace(/[_.]/g, '-');
  return normal(a) === normal(b);
}
