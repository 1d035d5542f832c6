import { type CheckRequest, type CheckResult, checkSources, type PackageStatus } from '../core/evidence.js';
import type { Files } from '../core/snapshot.js';
import type { Language } from '../toolchains/language.js';
import { type Bench, type Heading, headingOf, notRun, type Outcome } from './bench.js';
import { imageChecks } from './images.js';
import { probeHeading, probeStart } from './probes/index.js';
import { runCase } from './run-case.js';
import { runTestCommand, runTestFiles } from './run-tests.js';
import { programFiles, samePackage, staticChecks, whyAbsent } from './static-checks.js';

export interface Gathering {
  request: CheckRequest;
  language: Language;
  bench: Bench;
  /** The program with the Tester's files laid over it, in place of its own tests. */
  testerBench: Bench | undefined;
  testCommand: string | undefined;
  /** What earlier rounds found of this very program, by the checks that no suite changes. This round adds to it. */
  known: { statics?: CheckResult[]; probe?: CheckResult };
}

const maxTimeouts = 2;

/** Runs every check on one candidate, and returns the results in order of authority. */
export async function gather(gathering: Gathering): Promise<CheckResult[]> {
  const { request, language, bench, testerBench, testCommand, known } = gathering;
  const { project, toolchain, target } = bench;
  const needs = async (files: Files): Promise<PackageStatus[]> =>
    (await language.dependencies(files)).map(
      (name) => request.packages.find((known) => samePackage(known.name, name)) ?? { name, status: 'declined' },
    );
  const needed = await needs(programFiles(bench, language));
  known.statics ??= await staticChecks(bench, language, needed);
  const results = [...known.statics];
  // A page's own checks already cover the files that it names.
  if (target.kind === 'window') {
    const sources = [...programFiles(bench, language)].filter(([path]) => language.isSource(path));
    results.push(...imageChecks(new Map(sources), Object.keys(request.snapshot), bench.requirement));
  }
  const broken = results.find(({ kind, status }) => status === 'fail' && (kind === 'program' || kind === 'syntax'));
  const unusable = broken && (broken.kind === 'program' ? 'There is no program.' : 'The code does not parse.');
  const startable = target.kind === 'page' || toolchain.start(project) !== null;
  const withdrawn = new Set(request.suite.withdrawn.map(({ id }) => id));

  let timeouts = 0;
  const run = async (
    heading: Heading,
    check: () => Promise<Outcome | CheckResult[]>,
    needs = needed,
  ): Promise<void> => {
    if (heading.source === 'tester' && withdrawn.has(heading.id)) return;
    const obstacle =
      unusable ??
      (!startable && heading.source !== 'user' ? `Programs in ${language.title} cannot be run here.` : undefined) ??
      (timeouts >= maxTimeouts ? 'The program ran out of time in earlier checks.' : undefined);
    const outcome = obstacle ? notRun(obstacle) : await check();
    const absent = whyAbsent(needs);
    for (const result of Array.isArray(outcome) ? outcome : [{ ...heading, ...outcome }]) {
      if (result.errorType === 'timeout') timeouts++;
      // Without its packages a program may fail in any way, through no fault of its own.
      const { errorType, locations, output, screenshot, ...named } = result;
      results.push(absent && result.status === 'fail' ? { ...named, ...notRun(absent) } : result);
    }
  };
  const runCases = async (source: 'example' | 'tester'): Promise<void> => {
    for (const testCase of request.suite.cases.filter((candidate) => candidate.source === source)) {
      await run(headingOf(testCase), () => runCase(testCase, bench));
    }
  };
  const runFiles = async (prefix: 'test' | 'own', on: Bench): Promise<void> => {
    const paths = [...on.project.files.keys()]
      .filter((path) => path !== project.entry && language.isTest(path) && language.isSource(path))
      .filter((path) => path in request.suite.files === (prefix === 'test'));
    if (paths.length === 0) return;
    const title = prefix === 'test' ? "The Tester's test files" : "The Programmer's test files";
    const heading: Heading = {
      id: `${prefix}:files`,
      kind: prefix === 'test' ? 'test' : 'own-test',
      source: 'tester',
      title,
      compares: true,
    };
    await run(heading, () => runTestFiles(prefix, paths, on), await needs(on.project.files));
  };

  if (testCommand) {
    const heading: Heading = {
      id: 'user:test',
      kind: 'command',
      source: 'user',
      title: 'The test command',
      compares: true,
    };
    await run(heading, () => runTestCommand(testCommand, bench));
  }
  await runCases('example');
  await run(probeHeading, async () => {
    known.probe ??= await probeStart({ ...bench, kind: target.kind });
    return [known.probe];
  });
  await runCases('tester');
  if (testerBench) await runFiles('test', testerBench);
  await runFiles('own', bench);

  // For a language without tools, the user's command takes the place of the built-in checks.
  const replaced = ({ source, status }: CheckResult): boolean =>
    !startable && testCommand !== undefined && status === 'not-run' && (source === 'static' || source === 'probe');
  return results
    .filter((result) => !replaced(result) && !(result.source === 'tester' && withdrawn.has(result.id)))
    .sort((a, b) => checkSources.indexOf(a.source) - checkSources.indexOf(b.source));
}
