import { posix } from 'node:path';
import type { Case, CheckResult } from '../../core/evidence.js';
import { onlyJudges } from '../../core/repository.js';
import type { Box } from '../../sandbox/sandbox.js';
import { callsOf, isRequest } from '../../spec/shell.js';
import type { Coverage } from '../../toolchains/language.js';
import { added, type Failure, runCommand } from '../../toolchains/run-command.js';
import { type Command, commandOf, commandsFor, holdsTests } from '../../toolchains/units.js';
import { type Bench, inBox, type Outcome, type Round } from '../bench.js';
import { runTestFiles } from '../checks.js';
import { headingFor, runAlone } from '../commands.js';
import { runCase } from '../run-case.js';
import { isTestFile, type Mutant, rulesFor } from './mutants.js';
import type { Stage, Staging } from './stage.js';

/** What one run showed of one test. */
export interface Sight extends Outcome {
  /** Tells it from the runner's other tests. */
  name: string;
  /** The check that it speaks for. */
  id: string;
  /** It passes only because its failures are older than the change. */
  isExcused?: boolean;
}

/** A case, a test file or a command: the least that can be run by itself. */
export interface Runner {
  run(bench: Bench): Promise<Sight[]>;
  /** The checks that it speaks for. */
  ids: string[];
  /** It ends all that it starts, so it may share a box. */
  shared: boolean;
  /** It runs the project's own tests. */
  isUsers?: boolean;
  /** It runs all of them, which is slow, so it comes last. */
  isWhole?: boolean;
  /** What it did on the candidate itself, once that is known. `isClean`: no test failed, not even an excused one. */
  usual?: { ms: number; passing: Set<string>; coverage: Coverage; isClean: boolean };
}

const mostTestFiles = 4;

/** The checks of the user's and the Tester's that can be challenged, the quickest and likeliest first. */
export function runnersOf(round: Round, results: CheckResult[]): Runner[] {
  const { suite, snapshot } = round.request;
  const ran = results.filter(({ status, source }) => status === 'pass' || (status === 'fail' && source === 'tester'));
  const cases = suite.cases.filter((one) => ran.some(({ id }) => id === one.id)).map((one) => caseRunner(one));
  const tests = ran.filter(({ kind }) => kind === 'test');
  const files = [...new Set(tests.flatMap(({ file }) => file ?? []))].map((path) =>
    fileRunner(
      path,
      tests.filter(({ file }) => file === path).map(({ id }) => id),
    ),
  );
  const own = ran.filter(({ kind }) => kind === 'suite' || kind === 'command');
  if (own.length === 0) return [...cases, ...files];

  const { testCommand } = round;
  const found = commandsFor(round.repo?.editTests ? round.after : round.before, Object.keys(snapshot));
  const commands: Command[] = testCommand
    ? [{ dir: '.', checks: 'tests', line: testCommand }]
    : found.filter(({ checks }) => checks === 'tests');
  const ownerOf = (command?: Command): string =>
    (own.find(({ id }) => command && id === headingFor(command, Boolean(testCommand)).id) ?? own[0])?.id ?? '';
  // A whole suite is slow, so the files nearest to the change go before it.
  const near = testCommand ? [] : nearestTests(round);
  return [
    ...cases,
    ...files,
    ...near.map((path) => fileRunner(path, [ownerOf(commandOf(commands, path))], true)),
    ...commands.map((command) => commandRunner(command, ownerOf(command), round)),
  ];
}

/** The project's test files that were changed, and then those that are named after a changed file. */
function nearestTests({ request: { snapshot }, before, after, repo }: Round): string[] {
  const stems = Object.keys(snapshot).map((path) =>
    posix
      .parse(path)
      .name.replace(/^_+|_+$/g, '')
      .toLowerCase(),
  );
  const isUsers = (path: string): boolean => holdsTests(path) && (before.has(path) || onlyJudges(repo));
  const tests = [...after.keys()].filter(isUsers);
  const named = tests.filter((path) =>
    posix
      .basename(path)
      .toLowerCase()
      .split(/[._-]?test_?|\./)
      .some((word) => word && stems.includes(word)),
  );
  const changed = tests.filter((path) => Object.hasOwn(snapshot, path));
  const near = [...new Set([...changed, ...named])];
  if (!near.some((path) => rulesFor(path)?.compiled)) return near.slice(0, mostTestFiles);
  // Each run builds anew, which takes longer than most tests. So several files are no quicker than the whole suite.
  return [changed, near].find(({ length }) => length === 1) ?? [];
}

export function caseRunner(one: Case): Runner {
  const lingers = one.steps.some(
    ({ command }) => /(?<![&>])&(?![&>])/.test(command) || callsOf(command).some(isRequest),
  );
  return {
    ids: [one.id],
    shared: !lingers,
    run: async (bench) => [{ id: one.id, name: one.id, ...(await runCase(one, bench)) }],
  };
}

function fileRunner(path: string, ids: string[], isUsers = false): Runner {
  const run = async (bench: Bench): Promise<Sight[]> =>
    (await runTestFiles('test', [path], bench, false)).map((test) => ({
      ...test,
      name: test.id,
      id: isUsers ? (ids[0] ?? '') : test.id,
    }));
  return { ids, shared: false, isUsers, run };
}

function commandRunner(command: Command, id: string, { request, repo, testCommand, workspace }: Round): Runner {
  let usual: Failure[] | undefined;
  /** The Tester's tests are not the project's. The user's own command may run whatever tests it finds. */
  async function asDelivered(box: Box, { project }: Bench): Promise<void> {
    for (const path of Object.keys(request.suite.files)) await box.remove(path);
    for (const path of testCommand ? Object.keys(request.snapshot).filter(isTestFile) : []) {
      const bytes = !project.files.has(path) && (await workspace.bytes(request.snapshot, path));
      if (bytes) await box.write(path, bytes);
    }
  }
  async function run(bench: Bench): Promise<Sight[]> {
    if (!repo) return [{ id, name: '', ...(await runAlone(command.line, bench, (box) => asDelivered(box, bench))) }];
    const { passed, output, failures, cutShort, tests } = await inBox(bench, async (box) => {
      await asDelivered(box, bench);
      return runCommand(box, bench.project, command);
    });
    // The first run is on the candidate, where the failures that are older than the change show.
    usual ??= failures;
    const fresh = added(usual, failures);
    if (fresh.length === 0) {
      const fails = !passed && (cutShort || failures.length === 0);
      return [{ id, name: '', status: fails ? 'fail' : 'pass', detail: output, isExcused: !passed && !fails }];
    }
    // A file that does not load or compile is no test that has passed before.
    const unloaded = new Set(tests?.filter(({ name }) => name === '').map((test) => test.id));
    return fresh.map(({ name, lines }) => ({
      ...{ id, name: unloaded.has(name) ? name : '' },
      ...{ status: 'fail', detail: lines.join('\n') },
    }));
  }
  return { ids: [id], shared: false, isUsers: true, isWhole: true, run };
}

/** Runs it on the candidate, to learn what passes, how long that takes and which lines it reaches. */
export async function rehearse(runner: Runner, stage: Stage, expected: (id: string) => boolean): Promise<Sight[]> {
  const attempt = async (staging: Staging): Promise<Sight[]> => {
    const began = performance.now();
    const sights = await runner.run(stage.with(staging));
    const passing = new Set(sights.filter(({ status }) => status === 'pass').map(({ name }) => name));
    const isClean = !sights.some(({ status, isExcused }) => status === 'fail' || isExcused);
    runner.usual = { ms: performance.now() - began, passing, coverage: staging.coverage ?? new Map(), isClean };
    return sights;
  };
  const traced = await attempt({ shared: runner.shared, coverage: new Map() });
  // A file of the project's may hold an old failure beside the tests that pass.
  const wavers = (sights: Sight[]): boolean =>
    sights.some(({ id, status }) => status === 'fail' && expected(id)) &&
    !(runner.isUsers && sights.some(({ status }) => status === 'pass'));
  // What it leaves in the home folder stays in a shared box, and would pass for a mutant's fault.
  if (!wavers(traced) && !(runner.shared && wavers(await runner.run(stage.with({ shared: true }))))) return traced;
  // The tracing or the shared box may be the cause, or the test may be flaky. Later runs tell which.
  runner.shared = false;
  return attempt({});
}

/** False only if it is known not to run the mutant's line. */
export function reaches(coverage: Coverage | undefined, { path = '', line = 0, block = 0 }: Mutant): boolean {
  const lines = coverage?.get(path);
  // A statement of several lines may be recorded under its first alone, so its block is what counts.
  return !lines || !block || lines.has(line) || lines.has(block);
}
