import { posix } from 'node:path';
import type { CheckResult, Weakening } from '../core/evidence.js';
import type { Box } from '../sandbox/sandbox.js';
import { isSpecFile, specPath } from '../spec/file.js';
import { added, type Failure } from '../toolchains/failures.js';
import { clip, limits, missingTool, steady, withoutNoise } from '../toolchains/printed.js';
import { type LostTest, lostTests, type Ran, runCommand } from '../toolchains/run-command.js';
import { type Command, commandsFor, holdsTests } from '../toolchains/units.js';
import { type Bench, type Heading, inBox, notRun, type Outcome, type Planned, type Round } from './bench.js';

interface Trial {
  /** The user named this command. */
  given: boolean;
  request: string;
  changed: string[];
  /** The text of the project's spec, if it has one. */
  spec?: string;
  /** The change is somebody else's, who may do to their tests what they like. It is then told. */
  isOthers?: boolean;
  /** The project has no test file, before the change or after, and the user has named no command. */
  hasNoTests?: boolean;
  /** The request renames or withdraws this test. */
  withdraws(lost: LostTest): boolean;
  before(): Promise<Ran>;
  after(): Promise<Ran>;
}

const mostShown = 4;

const testCommandMs = 300_000;
const names = {
  tests: 'tests',
  types: 'type check',
  build: 'build',
  lint: 'linters',
  hooks: 'pre-commit hooks',
  format: 'formatter',
};

/** The user's test command, and the project's own commands for what the change touches. */
export function projectChecks(round: Round): Planned[] {
  const { request, repo, before, after, testCommand } = round;
  const { snapshot } = request;
  const changed = Object.keys(snapshot);
  if (repo && changed.length === 0) return [];
  const given: Command[] = testCommand ? [{ dir: '.', checks: 'tests', line: testCommand }] : [];
  const earlier = repo ? commandsFor(before, changed) : [];
  // Where the tests are locked, so is the way in which they are run. A new project's are the Programmer's own.
  const tests = given.length > 0 ? given : repo?.editTests ? commandsFor(after, changed) : earlier;
  const isBuilt = commandsFor(after, changed).some(({ checks }) => checks === 'build');
  // A plain script's types are left to the static checks, which report only definite errors.
  const others = commandsFor(after, changed).filter(({ checks }) => !/tests|format/.test(checks) && (repo || isBuilt));
  return [...tests.filter(({ checks }) => checks === 'tests'), ...others].map((proposed) => {
    const isGiven = given.includes(proposed);
    // Two languages may each have such a command in one folder.
    const alike = earlier.filter(({ dir, checks }) => dir === proposed.dir && checks === proposed.checks);
    const programOf = ({ line }: Command): string | undefined => line.split(' ')[0];
    const isSame = (one: Command): boolean =>
      one.language && proposed.language ? one.language === proposed.language : programOf(one) === programOf(proposed);
    const original = isGiven ? proposed : (alike.find(isSame) ?? (proposed.language ? undefined : alike[0]));
    // A linter is given the changed files, of which the base may lack some.
    const command = (!repo?.editTests && !/lint|hooks/.test(proposed.checks) && original) || proposed;
    const run = (what: Command) => (bench: Bench) => inBox(bench, (box) => runCommand(box, bench.project, what));
    let runs = 0;
    const trial: Trial = {
      given: isGiven,
      request: round.requirement,
      changed,
      spec: [before.get(specPath)].find(isSpecFile),
      isOthers: repo?.deliver === 'tests',
      hasNoTests: !isGiven && ![...before.keys(), ...after.keys()].some(holdsTests),
      withdraws: (lost) => withdraws(lost, round),
      before: async () =>
        original ? round.once(original, {}, run(original)) : { passed: true, output: '', failures: [] },
      after: () => round.once([command, runs++], snapshot, run(command)),
    };
    const alone = (): Promise<Outcome> => round.once(command, snapshot, (bench) => runAlone(command.line, bench));
    return {
      heading: headingFor(command, isGiven),
      run: isGiven && !repo ? alone : async () => [await ownCheck(command, trial)],
    };
  });
}

/** The guard has let the test's file be changed, but leave to add a test is no leave to drop one. */
function withdraws({ test, mayBeRenamed }: LostTest, { request, requirement, repo }: Round): boolean {
  if (request.suite.withdrawn.some((one) => one.test && test.name.endsWith(one.test))) return true;
  if (!Object.hasOwn(request.snapshot, test.file)) return false;
  if (request.suite.outdated?.includes(`${test.file}::${test.name}`)) return true;
  // What somebody else did to their tests is judged apart, as a weakening.
  const isOthers = repo?.deliver === 'findings' || repo?.deliver === 'tests';
  return isOthers || mayBeRenamed || /\b(?:renam|(?:re)?mov|delet|drop|withdraw|replac|merg|split)/i.test(requirement);
}

/** What the text of a test does not show, such as a row gone from its table. A test that is renamed or moved is none. */
function droppedTests(lost: LostTest[], before: Ran, after: Ran): Weakening[] {
  const running = ({ tests = [] }: Ran): number => tests.filter(({ status }) => status !== 'not-run').length;
  const namesNow = new Set(after.tests?.map(({ name }) => name));
  return lost.flatMap(({ test: { id, file: path, name: test, status } }): Weakening[] => {
    if (after.tests?.some((one) => one.id === id && one.status === 'not-run')) return [{ path, test, how: 'skipped' }];
    const isGone = test !== '' && !namesNow.has(test) && (status === 'fail' || running(after) < running(before));
    return isGone ? [{ path, test, how: 'deleted' }] : [];
  });
}

export function headingFor({ dir, checks, language }: Command, given: boolean): Heading {
  if (given) return { id: 'user:test', kind: 'command', source: 'user', title: 'The test command', compares: true };
  const title = `The project's ${language ? `${language} ` : ''}${names[checks]}${dir === '.' ? '' : ` in ${dir}`}`;
  const [kind, source] =
    checks === 'tests'
      ? (['suite', 'user'] as const)
      : ([checks === 'format' || checks === 'hooks' ? 'lint' : checks, 'static'] as const);
  const id = `project:${checks}:${dir}${language ? `:${language.toLowerCase()}` : ''}`;
  return { id, kind, source, title, file: dir, compares: false };
}

/** With no base there is no older failure to excuse, so the command is right if it exits 0. */
export function runAlone(command: string, bench: Bench, prepare?: (box: Box) => Promise<void>): Promise<Outcome> {
  return inBox(bench, async (box) => {
    await prepare?.(box);
    const exit = await box.run({ argv: ['bash', '-c', command], timeMs: testCommandMs });
    if (exit.code === 0 && !exit.limit) return { status: 'pass', detail: '' };
    const runner = /^\S*python[\d.]*: No module named (\w+)$/m.exec(exit.stderr)?.[1];
    const tool = missingTool(exit) ?? (runner && /^(?:pytest|nose2?|tox|mypy|coverage)$/.test(runner) && runner);
    if (tool) return notRun(`It needs \`${tool}\`, which is not installed.`);
    const printed = [exit.stdout, exit.stderr].map((text) => text.trim()).filter(Boolean);
    const output = clip(withoutNoise(steady(printed.join('\n'), [box.workDir, bench.project.dir])), 30);
    const limit = exit.limit && limits[exit.limit];
    return {
      status: 'fail',
      errorType: 'test-failure',
      ...bench.toolchain.crash(exit, bench.project),
      ...(limit && { errorType: limit.errorType }),
      detail: `$ ${clip(command)}\n${limit ? limit.detail : `It exited with code ${exit.code}.\n${output}`}`.trimEnd(),
    };
  });
}

/** One of the project's own checks, before and after. Only what newly fails counts, and only if it fails twice. */
export async function ownCheck(command: Command, trial: Trial): Promise<CheckResult> {
  const { dir, checks } = command;
  const after = await trial.after();
  // Only tests can be lost, so a build or a linter that passes is not run on the base.
  const before = checks !== 'tests' && (after.passed || after.obstacle) ? after : await trial.before();
  const { spec } = trial;
  const tests =
    spec &&
    after.tests
      ?.filter(({ file }) => spec.includes(`${file}::`))
      .map(({ file, name, status }) => ({ file, name, status }));
  const old = before.failures;
  // A run that broke off fails for that, not for each test that it did not reach.
  const lost = (ran: Ran): LostTest[] =>
    ran.cutShort || (!ran.tests && !ran.passed) ? [] : lostTests(before, ran, trial.changed);
  const regressions = (ran: Ran): Failure[] => lost(ran).filter((test) => !trial.withdraws(test));
  const withdrawn =
    lost(after).some(trial.withdraws) && `Renamed or withdrawn: ${namesOf(lost(after).filter(trial.withdraws))}`;
  const dropped = trial.isOthers ? droppedTests(lost(after).filter(trial.withdraws), before, after) : [];
  const told = { ...(tests && { tests }), ...(dropped.length > 0 && { lost: dropped }) };
  const heading = { ...headingFor(command, trial.given), compares: false, ...told };
  if (after.idle && regressions(after).length === 0)
    return {
      ...{ ...heading, ...notRun(checks === 'tests' ? 'It ran no test.' : 'It examined no file.') },
      ...(checks === 'tests' && trial.hasNoTests && { errorType: 'no-tests' }),
    };
  if (after.passed && regressions(after).length === 0) {
    // Tests that passed before as well show that nothing broke, not that the request was met.
    const compares = checks === 'tests' && (trial.given || !before.passed);
    const remarks = [!before.passed && 'It failed before the change.', withdrawn];
    return { ...heading, compares, status: 'pass', detail: remarks.filter(Boolean).join('\n') };
  }
  if (after.obstacle && (before.obstacle || checks !== 'tests')) return { ...heading, ...notRun(after.obstacle) };
  const someRan = before.tests?.some(({ name, status }) => name !== '' && status !== 'not-run');
  const blind = !before.passed && !someRan && (old.length === 0 || old.every(({ name }) => neverStarted.test(name)));
  if (blind && !trial.given && added(old, after.failures).length === 0) {
    return { ...heading, ...notRun(`It does not work here, with or without the change:\n${clip(before.output)}`) };
  }

  const excused = old.filter(({ name }) => checks !== 'tests' || !isAskedFor(name, trial.request));
  const fresh = (ran: Ran): Failure[] => {
    const named = ran.failures;
    const news = [...added(excused, named), ...regressions(ran)];
    const unexplained = named.length === 0 || (ran.cutShort && !before.cutShort);
    if (ran.passed || news.length > 0 || !unexplained) return news;
    const cause = named.length > 0 ? ['It no longer runs to its end.'] : [];
    return [{ name: '', lines: [clip(ran.output, 30), ...cause] }];
  };
  const first = fresh(after);
  const again = first.length > 0 && checks === 'tests' ? await trial.after() : after;
  const second = new Set(fresh(again).map(({ name }) => name));
  // A crash may cut two runs short at different tests.
  const breaksOff = !before.cutShort && after.cutShort && again.cutShort;
  const confirmed = first.filter(({ name }) => breaksOff || second.has(name));
  if (confirmed.length === 0) {
    if (again.cutShort) return { ...heading, ...notRun(`It does not run to its end here:\n${clip(again.output)}`) };
    const still = after.failures.length - first.length;
    const remarks = [
      withdrawn,
      still > 0 && `Failed before the change as well: ${namesOf(added(first, after.failures))}`,
      first.length > 0 && `Failed once, and passed when run again: ${namesOf(first) || 'the command'}`,
    ];
    const compares = checks === 'tests' && !after.cutShort && added(after.failures, old).length > 0;
    return { ...heading, compares, status: 'pass', detail: remarks.filter(Boolean).join('\n') };
  }
  const shown = confirmed.slice(0, mostShown);
  const more = confirmed.length > mostShown ? [`and ${confirmed.length - mostShown} more`] : [];
  return {
    ...heading,
    status: 'fail',
    errorType: checks === 'tests' ? 'test-failure' : `${checks.replace(/s$/, '')}-error`,
    detail: [
      `$ ${clip(command.line)}`,
      ...shown.map(({ name, lines }) => clip(lines.join('\n'), name ? 16 : 32)),
      ...more,
    ].join('\n'),
    locations: shown.flatMap(({ location }) =>
      location ? [{ ...location, path: posix.join(dir, location.path) }] : [],
    ),
  };
}

/** A project's check passes with the failures that it had before, so whoever shows the pass must show its detail too. */
export function isQualified({ kind, status, detail }: Pick<CheckResult, 'kind' | 'status' | 'detail'>): boolean {
  return status === 'pass' && ['command', 'suite', 'types', 'build', 'lint'].includes(kind) && detail !== '';
}

/** A whole file that could not be loaded, as the runners name it. */
const neverStarted =
  /^\S+\.(?:py|[cm]?[jt]sx?)(?: \[ .+ \])?$|unittest\.loader\._FailedTest|^Test suite failed to run$| \[\w+ failed\]$/;

/** A test that fails already is no excuse where the request is to make it pass. */
function isAskedFor(name: string, request: string): boolean {
  if (
    /\b(?:make|get)\b[^.\n]{0,40}\btests? (?:to )?pass|\bfix (?:the |all |our |my ){0,2}(?:failing|broken|red) tests?/i.test(
      request,
    )
  )
    return true;
  const own =
    /^(\w+) \(|::(?:\w+\.)?(\w+)(?:\[.*)?$/.exec(name)?.slice(1).join('') ?? name.split(/ [>›] |::/).at(-1) ?? name;
  return (
    /[_ ]|[a-z][A-Z]/.test(own) &&
    request
      .split(own)
      .slice(1)
      .some((rest) => !/^\w/.test(rest))
  );
}

function namesOf(failures: Failure[]): string {
  return clip(failures.map(({ name }) => name).join(', '));
}
