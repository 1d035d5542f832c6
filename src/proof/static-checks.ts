import type { CheckKind, CheckResult, PackageStatus } from '../core/evidence.js';
import { onlyJudges } from '../core/repository.js';
import type { Files } from '../core/snapshot.js';
import { isJson } from '../core/text.js';
import { added } from '../toolchains/failures.js';
import { languageFor, languageOfPath } from '../toolchains/index.js';
import type { Language, Problem, Project } from '../toolchains/language.js';
import { clip, steady } from '../toolchains/printed.js';
import type { Toolchains } from '../toolchains/toolchains.js';
import { type Bench, isSmall, notRun, type Outcome, type Round } from './bench.js';
import { isTestFile } from './challenge/mutants.js';

const maxProblems = 6;
const pass: Outcome = { status: 'pass', detail: '' };
const isSyntax = ({ errorType }: Problem): boolean => /^(?:Syntax|Indentation|Tab)Error$/.test(errorType);
const only = (files: Files, wanted: (path: string) => boolean): Files =>
  new Map([...files].filter(([path]) => wanted(path)));

function result(kind: CheckKind, title: string, outcome: Outcome): CheckResult {
  return { id: `static:${kind}`, kind, source: 'static', title, compares: false, ...outcome };
}

/** A new program without the tests beside it: a fault in those is the fault of a model-written test. */
function programFiles({ request: { target }, after, repo }: Round): Files {
  return repo ? after : only(after, (path) => path === target.entry || !languageFor(target.language).isTest(path));
}

/** What became of each package that these files need. In an existing project only the new ones are in question. */
export async function neededBy(round: Round, files = programFiles(round)): Promise<PackageStatus[]> {
  const { packages, target } = round.request;
  if (round.repo) return packages;
  return (await languageFor(target.language).dependencies(files)).map(
    (name) => packages.find((known) => samePackage(known.name, name)) ?? { name, status: 'declined' },
  );
}

/** The checks that run none of the project's code. */
export async function staticChecks(round: Round): Promise<CheckResult[]> {
  const { request, repo, before, requirement } = round;
  const { snapshot, target } = request;
  const language = languageFor(target.language);
  const files = programFiles(round);
  if (repo?.confirms) return [];
  const isIdle = Object.keys(snapshot).length === 0 && !onlyJudges(repo);
  const idle: Outcome = { status: 'fail', errorType: 'no-change', detail: 'Nothing has been changed.' };
  const program = repo
    ? result('program', 'There is a change', isIdle ? idle : pass)
    : result('program', 'There is a program', programOutcome(files, target.entry));
  if (program.status === 'fail') return [program];

  const changed = Object.keys(snapshot).filter((path) => repo || files.has(path));
  const needed = await neededBy(round);
  const requested = repo ? [] : language.requested(requirement);
  const unread = await round.workspace.unread(snapshot);
  const analyse = async ({ project, target: shown }: Bench): Promise<CheckResult[]> => {
    // A page's own analysis covers the files that it names.
    const sources = only(files, (path) => shown.kind === 'window' && language.isSource(path));
    const images = imageChecks(newLines(before, sources), [...round.after.keys(), ...unread.keys()], requirement);
    // People's tests hold empty functions and broken code on purpose, and their runner judges them.
    const judged = (all: Files): Files => (repo?.deliver === 'tests' ? only(all, (path) => !isTestFile(path)) : all);
    const own = { ...project, files: judged(project.files) };
    const found = await newProblems(judged(before), own, changed, round.tools, repo ? undefined : language);
    return [
      ...(repo?.deliver === 'tests' ? found.map(leftToAuthor) : found),
      ...(!repo || needed.length > 0 ? [result('packages', 'Every package exists', packageOutcome(needed))] : []),
      ...(requested.length > 0
        ? [result('framework', 'The requested packages are used', frameworkOutcome(requested, needed))]
        : []),
      ...images,
    ];
  };
  const unchecked = [...unread]
    .filter(([path, cause]) => Object.hasOwn(snapshot, path) && /UTF-8|larger/.test(cause) && languageOfPath(path))
    .map(([path, cause]) => ({
      ...result('errors', `${path} was read`, notRun(`${path} ${cause}, so it was not checked.`)),
      ...{ id: `static:unread:${path}`, file: path },
    }));
  return [program, ...(await round.once('static', snapshot, analyse)), ...unchecked];
}

/** Somebody else may mean a stub, as in a base class or for later work. So it is not known to be wrong. */
function leftToAuthor(check: CheckResult): CheckResult {
  if (check.kind !== 'placeholders' || check.status !== 'fail') return check;
  return { ...check, title: 'Placeholders that only their author can judge', status: 'not-run' };
}

/** Whether it tells of stubs in code that somebody else wrote. */
export const isOpenStub = ({ errorType, status }: CheckResult): boolean =>
  errorType === 'placeholder' && status === 'not-run';

/**
 * What analysis finds in the changed files, and in a small project's others, that it did not find before.
 * `main` is the language of a new program, which is analysed as a whole in that language.
 */
export async function newProblems(
  before: Files,
  project: Project,
  changed: string[],
  tools: Toolchains,
  main?: Language,
): Promise<CheckResult[]> {
  const isNew = main !== undefined;
  const after = project.files;
  const touched = (files: Files): Files => only(files, (path) => changed.includes(path));
  const whole = isNew || (isSmall(after) && [...after.keys()].every((path) => !path.endsWith('/package.json')));
  const languageOf = (path: string): Language | null => main ?? languageOfPath(path);
  const read = changed.filter((path) => after.has(path) || before.has(path));
  const [errors, placeholders]: [Problem[], Problem[]] = [[], []];
  let analysed = false;
  for (const language of new Set(read.flatMap((path) => languageOf(path) ?? []))) {
    const toolchain = await tools.toolchainFor(language.name).catch(() => null);
    const find = async (files: Files, all: boolean): Promise<Problem[]> => {
      const found = await toolchain?.staticErrors({ ...project, files: all ? files : touched(files) });
      analysed ||= Boolean(found);
      const isAbsent = ({ errorType }: Problem): boolean => /^(?:Module|File)NotFoundError$/.test(errorType);
      return (found ?? []).filter((problem) => (isNew ? changed.includes(problem.path) : all || !isAbsent(problem)));
    };
    const now = await find(after, whole);
    const earlier = now.length > 0 && !isNew ? await find(before, whole) : [];
    // One file that does not parse hides every other error.
    if (whole && earlier.some(isSyntax)) errors.push(...fresh(await find(before, false), await find(after, false)));
    else errors.push(...fresh(earlier, now));
    for (const [path, text] of isNew && !errors.some(isSyntax) ? touched(after) : []) {
      if (language.isSource(path) && !(await language.parses(path, text)))
        errors.push({ path, line: 0, message: 'the file does not parse', errorType: 'SyntaxError' });
    }
    placeholders.push(
      ...fresh(await language.placeholders(touched(before)), await language.placeholders(touched(after))),
    );
  }
  for (const path of changed.filter((each) => each.endsWith('.json'))) {
    if (isJson(before.get(path) ?? '') && !isJson(after.get(path) ?? '{}'))
      errors.push({ path, line: 0, message: 'it is no longer valid JSON', errorType: 'SyntaxError' });
  }

  const distinct = [...new Map(errors.map((each) => [JSON.stringify(each), each])).values()];
  const syntax = distinct.filter(isSyntax);
  const unchecked = syntax.length > 0 ? 'The code does not parse.' : `There is no static checker for ${main?.title}.`;
  // Without an analyser, finding nothing shows nothing.
  const report = (problems: Problem[]): Outcome =>
    analysed || problems.length > 0 ? problemOutcome(problems, after, project.dir) : notRun(unchecked);
  const results = [
    result('syntax', isNew ? 'The code parses' : 'The changed code parses', report(syntax)),
    result('errors', `No ${isNew ? '' : 'new '}definite errors`, syntax[0] ? notRun(unchecked) : report(distinct)),
    result('placeholders', `No ${isNew ? '' : 'new '}placeholders`, report(placeholders)),
  ];
  // A compiler's build takes the place of an analyser.
  if (main?.typed && errors.length === 0)
    return [result('placeholders', 'No placeholders', problemOutcome(placeholders, after, project.dir))];
  // An existing project's other languages are left to its own build and tests.
  return isNew ? results : results.slice(0, syntax[0] ? 1 : undefined).filter(({ status }) => status !== 'not-run');
}

function fresh(before: Problem[], after: Problem[]): Problem[] {
  const named = (problems: Problem[]): { name: string; problem: Problem }[] =>
    problems.map((problem) => ({ name: `${problem.path} ${problem.message.replace(/\d+/g, '')}`, problem }));
  return added(named(before), named(after)).map(({ problem }) => problem);
}

/** The files with the lines that they had before left blank. */
function newLines(before: Files, after: Files): Files {
  return new Map(
    [...after].map(([path, text]) => {
      const old = new Set(before.get(path)?.split('\n'));
      return [path, text.replace(/.+/g, (line) => (old.has(line) ? '' : line))];
    }),
  );
}

function programOutcome(files: Files, entry: string): Outcome {
  const text = files.get(entry);
  const code = text?.split('\n').some((line) => !/^\s*(?:$|#(?!include)|\/\/)/.test(line));
  if (code) return pass;
  const detail = text === undefined ? `There is no ${entry}, where the program must start.` : `${entry} has no code.`;
  return { status: 'fail', errorType: 'no-program', detail };
}

function problemOutcome(problems: Problem[], files: Files, dir: string): Outcome {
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

function samePackage(a: string, b: string): boolean {
  const normal = (name: string): string => name.toLowerCase().replace(/[_.]/g, '-');
  return normal(a) === normal(b);
}

const imageName = /["']([\w./-]{1,200}\.(?:png|gif|jpe?g|bmp|ico))["']/gi;
const comment = /^\s*(?:#|\/\/)/;
const makesImage = /save|write|export|screenshot|initialfile|default/i;

/** Whether each image that the code names is in the project. No result where it names none. */
export function imageChecks(sources: Files, paths: string[], requirement: string): CheckResult[] {
  const mentions = [...sources].flatMap(([path, text]) =>
    text
      .split('\n')
      .flatMap((code, index) =>
        comment.test(code)
          ? []
          : [...code.matchAll(imageName)].map(([, name = '']) => ({ name, path, line: index + 1, code })),
      ),
  );
  // What the program makes itself, or the user brings, need not be there.
  const made = new Set(mentions.filter(({ code }) => makesImage.test(code)).map(({ name }) => name));
  const needed = mentions.filter(({ name }) => !made.has(name) && !requirement.includes(name));
  if (needed.length === 0) return [];
  // The code may join the name to a folder.
  const missing = needed.filter(
    ({ name }) => !paths.some((path) => `/${path}`.endsWith(`/${name.replace(/^\.*\//, '')}`)),
  );
  if (missing.length === 0) return [result('images', 'Every image exists', pass)];
  const detail = missing
    .map(({ path, line, name }) => `${path}:${line}: there is no image ${name}`)
    .slice(0, 6)
    .join('\n');
  const locations = missing.map(({ path, line }) => ({ path, line }));
  return [
    result('images', 'Every image exists', { status: 'fail', detail, errorType: 'FileNotFoundError', locations }),
  ];
}
