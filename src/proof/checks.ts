import { type Case, type CheckResult, checkSources } from '../core/evidence.js';
import type { Hash } from '../core/hash.js';
import { onlyJudges } from '../core/repository.js';
import type { Snapshot } from '../core/snapshot.js';
import type { Target } from '../core/task.js';
import type { Box } from '../sandbox/sandbox.js';
import { languageFor, languageOfPath } from '../toolchains/index.js';
import { appIn, pageOf } from '../toolchains/javascript/package-file.js';
import type { TestOutcome } from '../toolchains/language.js';
import { holdsNoTests } from '../toolchains/outcomes.js';
import { within } from '../toolchains/paths.js';
import { clip, steady, withoutNoise } from '../toolchains/printed.js';
import { holdsTests } from '../toolchains/units.js';
import {
  type Bench,
  type Heading,
  headingOf,
  inBox,
  isSmall,
  notRun,
  type Outcome,
  type Planned,
  type Round,
} from './bench.js';
import { hasOldCode } from './challenge/mutants.js';
import { projectChecks } from './commands.js';
import { failsAsStated } from './compare.js';
import { probeHeading, probeStart } from './probes/index.js';
import { runCase } from './run-case.js';
import { neededBy, staticChecks, whyAbsent } from './static-checks.js';

const maxTimeouts = 2;

/** Runs every check on one candidate, in order of authority. What fails on the base as well is not the change's fault. */
export async function runChecks(round: Round): Promise<CheckResult[]> {
  const { request, repo } = round;
  const { only } = request;
  if (only) return round.once(['test', [only]], request.snapshot, (bench) => runTestFiles('test', [only], bench));
  const results = [...(await staticChecks(round))];
  const failed = (kind: string): boolean => results.some((one) => one.kind === kind && one.status === 'fail');
  // Before a change is made, its tests are run to see them fail.
  const unusable = failed('syntax') ? 'The code does not parse.' : failed('program') && !repo && 'There is no program.';
  const withdrawn = new Set(request.suite.withdrawn.map(({ id }) => id));
  const cases = (source: Case['source']): Planned[] =>
    request.suite.cases.filter((one) => one.source === source).map((one) => caseCheck(one, round));
  const planned = [
    ...projectChecks(round),
    ...cases('example'),
    ...startCheck(round),
    ...cases('tester'),
    ...(await testFiles('test', round)),
    ...(await testFiles('own-test', round)),
  ];

  const needed = await neededBy(round);
  let timeouts = 0;
  for (const { heading, run, needs = needed } of planned.filter(({ heading }) => !withdrawn.has(heading.id))) {
    const obstacle = unusable || (timeouts >= maxTimeouts && 'The program ran out of time in earlier checks.');
    const outcome = obstacle ? notRun(obstacle) : await run();
    const absent = whyAbsent(needs);
    for (const result of Array.isArray(outcome) ? outcome : [{ ...heading, ...outcome }]) {
      if (result.errorType === 'timeout') timeouts++;
      // Without its packages a program may fail in any way, through no fault of its own.
      const { errorType, locations, output, screenshot, ...named } = result;
      results.push(absent && result.status === 'fail' ? { ...named, ...notRun(absent) } : result);
    }
  }
  // For a language without tools, the user's command takes the place of the built-in checks.
  const replaced = ({ kind, status }: CheckResult): boolean =>
    !languageFor(request.target.language).checked &&
    round.testCommand !== undefined &&
    status === 'not-run' &&
    ['syntax', 'errors', 'placeholders', 'start'].includes(kind);
  return results
    .filter((result) => !replaced(result) && !withdrawn.has(result.id))
    .sort((a, b) => checkSources.indexOf(a.source) - checkSources.indexOf(b.source));
}

/** A new program that nothing here can start is not run in any other way either. */
function ifStartable<T>({ repo }: Round, work: (bench: Bench) => Promise<T>): (bench: Bench) => Promise<T | Outcome> {
  return async (bench) =>
    repo || bench.target.kind === 'page' || bench.toolchain.start(bench.project)
      ? work(bench)
      : notRun(`Programs in ${languageFor(bench.target.language).title} cannot be run here.`);
}

function caseCheck(one: Case, round: Round): Planned {
  const work = ifStartable(round, (bench) => runCase(one, bench));
  const on = (snapshot: Snapshot): Promise<Outcome> => round.once(one, snapshot, work);
  const loading = { ...one, steps: [{ command: one.loadedBy ?? '', exit: 0 }] };
  const loads = async (snapshot: Snapshot): Promise<boolean> =>
    (await round.once(loading, snapshot, (bench) => runCase(loading, bench))).status === 'pass';
  async function run(): ReturnType<Planned['run']> {
    const metAlready = round.repo && (await on({})).status === 'pass';
    if (!metAlready && one.loadedBy && !(await loads({})) && !(await loads(round.request.snapshot)))
      return notRun('The code that it calls cannot be loaded on its own, with or without the change.');
    if (!metAlready) return on(round.request.snapshot);
    return one.mayShowFault ? [] : [{ ...headingOf(one), ...(await on(round.request.snapshot)), compares: false }];
  }
  return { heading: headingOf(one), run };
}

function startCheck(round: Round): Planned[] {
  const { request, before } = round;
  const target = round.repo ? changedProgram(round) : request.target;
  if (!target) return [];
  const start = async (bench: Bench): Promise<Outcome> => {
    if (target === request.target) return ifStartable(round, probeStart)(bench);
    const toolchain = await round.tools.toolchainFor(target.language);
    return probeStart({ ...bench, target, toolchain, project: { ...bench.project, entry: target.entry } });
  };
  async function run(): ReturnType<Planned['run']> {
    const earlier = before.has(target?.entry ?? '') ? await round.once(['start', target], {}, start) : null;
    // A page lists its errors one a line, so a new one shows among the old. Other programs stop at their first.
    if (earlier && earlier.status !== 'pass' && (target?.kind !== 'page' || earlier.status === 'not-run')) return [];
    const now = await round.once(['start', target], request.snapshot, start);
    const lines = (outcome: Outcome): string[] => unplaced(outcome).split('\n');
    const isOld = earlier && now.status === 'fail' && lines(now).every((line) => lines(earlier).includes(line));
    return isOld ? [] : now;
  }
  return [{ heading: probeHeading, run }];
}

/** What there is to start in an existing project: its entry, or else the page that the change may bear on. */
function changedProgram({ request, before, after }: Round): Target | undefined {
  const changed = Object.keys(request.snapshot);
  const { target } = request;
  if (changed.length === 0) return undefined;
  const web = languageFor('web');
  const app = appIn(after);
  if (app !== undefined && changed.some((path) => within(app, path)))
    return { ...target, language: 'javascript', entry: pageOf(after, app), kind: 'page' };
  const entry = ['', 'public/', 'docs/', 'src/'].map((dir) => dir + web.entry).find((path) => after.has(path));
  if (after.has(target.entry) && languageOfPath(target.entry) !== web) {
    const isScriptOfPage = entry && after.get(entry)?.includes(target.entry);
    if (!isScriptOfPage) return isSmall(before) ? target : undefined;
  }
  return entry && changed.some(web.isSource) ? { language: web.name, entry, kind: 'page' } : undefined;
}

/** The test files that a model added: the Tester's, or those that the Programmer wrote beside the code. */
async function testFiles(kind: 'test' | 'own-test', round: Round): Promise<Planned[]> {
  const { request, repo, before } = round;
  const { snapshot, suite, target } = request;
  const language = languageFor(target.language);
  const isNew = (path: string): boolean => path !== target.entry && !before.has(path);
  const isTest = (path: string): boolean =>
    holdsTests(path) || (!repo && language.isTest(path) && language.isSource(path));
  const written = kind === 'test' ? suite.files : onlyJudges(repo) ? {} : snapshot;
  const paths = Object.keys(written).filter((path) => written[path] && isNew(path) && isTest(path));
  if (paths.length === 0) return [];

  const tested = kind === 'test' ? testedSnapshot(round) : snapshot;
  const work = ifStartable(round, (bench) => runTestFiles(kind, paths, bench));
  async function run(): ReturnType<Planned['run']> {
    const results = await round.once([kind, paths], tested, work);
    if (!hasOldCode(round) || !Array.isArray(results)) return results;
    const alone = Object.fromEntries(
      Object.entries(written).filter(([path]) => kind === 'test' || paths.includes(path)),
    );
    const onBase = (await round.once([kind, paths], alone, work)) as CheckResult[];
    return results.map((test) => {
      const earlier = onBase.find(({ id }) => id === test.id);
      const failsAlike = earlier?.status === 'fail' && test.status === 'fail' && unplaced(earlier) === unplaced(test);
      // A review judges the change, so an older fault must not count against it.
      const excuse =
        failsAlike && repo?.deliver === 'findings' && notRun('It fails in the same way without the change.');
      const isMended =
        kind === 'test' && test.status === 'pass' && earlier?.status === 'fail' && failsAsStated(earlier, true);
      return {
        ...test,
        compares: earlier?.status !== 'pass',
        ...(isMended && { caught: { fault: 'without the change' } }),
        ...excuse,
      };
    });
  }
  const title = `The ${kind === 'test' ? 'Tester' : 'Programmer'}'s test files`;
  const heading: Heading = { id: `${prefixes[kind]}:files`, kind, source: 'tester', title, compares: true };
  return [{ heading, run, needs: await neededBy(round, await round.workspace.files(tested)) }];
}

/** The Programmer's test settings must not reach the tests that judge it, nor the Tester's files replace its code. */
export function testedSnapshot({ request: { snapshot, suite, target }, before, repo }: Round): Snapshot {
  const isOwnTest = (path: string): boolean =>
    !onlyJudges(repo) && path !== target.entry && !before.has(path) && languageFor(target.language).isTest(path);
  return { ...suite.files, ...Object.fromEntries(Object.entries(snapshot).filter(([path]) => !isOwnTest(path))) };
}

const prefixes = { test: 'test', 'own-test': 'own' };

/** `shown`: a person may look at these results, so a browser test's screenshot is kept. */
export function runTestFiles(
  kind: 'test' | 'own-test',
  paths: string[],
  bench: Bench,
  shown = true,
): Promise<CheckResult[]> {
  const { project, toolchain, tools, blobs } = bench;
  async function runFile(box: Box, path: string): Promise<(TestOutcome & { png?: Hash })[]> {
    const outcomes = await tools.test(box, project, [path]);
    // Before the next file's run clears them away.
    const pictures = outcomes.map(async (outcome) => {
      const bytes = shown && outcome.screenshot && (await box.read(outcome.screenshot).catch(() => null));
      return bytes ? { ...outcome, png: await blobs.put(bytes) } : outcome;
    });
    return Promise.all(pictures);
  }
  return inBox(bench, async (box) => {
    const outcomes = [];
    for (const path of paths) outcomes.push(...(await runFile(box, path)));
    // What the tests share is no check.
    const tests = outcomes.filter(({ file, detail }) => detail !== holdsNoTests || holdsTests(file));
    return tests.map(({ id, file, name, status, detail, png }) => ({
      ...(detail === holdsNoTests && { errorType: 'no-tests' }),
      ...(png && { screenshot: png }),
      ...{ id: `${prefixes[kind]}:${id}`, kind, source: 'tester', title: id, file, ...(name && { test: name }) },
      ...{ compares: true, status, detail: clip(withoutNoise(steady(detail, [box.workDir, project.dir])), 40) },
      ...(status === 'fail' && {
        errorType: 'test-failure',
        ...toolchain.crash({ code: 1, stdout: '', stderr: detail, limit: null }, project),
      }),
    }));
  });
}

/** A failure without its line numbers, which any change moves. */
function unplaced({ detail }: Outcome): string {
  return detail.replace(/(?<=\bline |\.\w{1,4}:)\d+(?::\d+)?/g, '');
}
