import { type CheckRequest, type CheckResult, checkSources } from '../../core/evidence.js';
import { hashValue } from '../../core/hash.js';
import type { Repository } from '../../core/repository.js';
import type { Snapshot } from '../../core/snapshot.js';
import { maskSecrets } from '../../project/secrets.js';
import { languageFor } from '../../toolchains/index.js';
import { runCommand } from '../../toolchains/run-command.js';
import type { Toolchains } from '../../toolchains/toolchains.js';
import { type Command, commandsFor, holdsTests } from '../../toolchains/units.js';
import { type Bench, headingOf, inBox, notRun } from '../bench.js';
import type { CheckerSetup } from '../checker.js';
import { probeStart } from '../probes/index.js';
import { runCase } from '../run-case.js';
import { runTestFiles } from '../run-tests.js';
import { createLender } from './copies.js';
import { isSmall, newProblems } from './new-problems.js';
import { ownCheck } from './own-checks.js';

const failedBefore = 'It fails in the same way without the change.';

/** Checks changes to an existing project. Whatever is run on a candidate is also run on the base, once. */
export function changeChecker(
  setup: CheckerSetup,
  repo: Repository,
  toolchains: Toolchains,
): (request: CheckRequest, signal?: AbortSignal) => Promise<CheckResult[]> {
  const { task } = setup;
  const lend = createLender(setup, repo.dir, toolchains);
  const { toolchainFor } = toolchains;
  const remembered = new Map<string, unknown>();

  async function gather({ target, snapshot, suite, only }: CheckRequest, signal?: AbortSignal): Promise<CheckResult[]> {
    const on = <T>(content: Snapshot, work: (bench: Bench) => Promise<T>): Promise<T> =>
      lend(content, target, signal, work);
    async function once<T>(what: unknown, content: Snapshot, work: (bench: Bench) => Promise<T>): Promise<T> {
      const key = hashValue([what, content]);
      if (!remembered.has(key)) remembered.set(key, await on(content, work));
      return remembered.get(key) as T;
    }
    const testsOn = async (content: Snapshot, paths: string[]): Promise<CheckResult[]> =>
      once(paths, content, (bench) => runTestFiles('test', paths, bench));
    if (only) return testsOn(snapshot, [only]);

    const changed = Object.keys(snapshot);
    const [before, after] = [await setup.workspace.files({}), await setup.workspace.files(snapshot)];
    const results = [somethingChanged(changed.length > 0 || repo.deliver === 'findings')];
    if (changed.length > 0)
      results.push(...(await once('static', snapshot, (bench) => newProblems(before, bench, changed, toolchainFor))));
    if (results.some(({ kind, status }) => kind === 'syntax' && status === 'fail')) return results;

    const given: Command[] = task.testCommand ? [{ dir: '.', checks: 'tests', line: task.testCommand }] : [];
    // Where the tests are locked, so is the way in which they are run.
    const found = commandsFor(repo.editTests ? after : before, changed);
    for (const command of changed.length > 0 ? [...given, ...found] : []) {
      if (given.length > 0 && command.checks === 'tests' && command !== given[0]) continue;
      const run = (bench: Bench): ReturnType<typeof runCommand> =>
        inBox(bench, (box) => runCommand(box, bench.project, command));
      const earlier = commandsFor(before, changed).find(
        ({ dir, checks }) => dir === command.dir && checks === command.checks,
      );
      const original = given.includes(command) ? command : earlier;
      let runs = 0;
      const trial = {
        given: given.includes(command),
        request: task.requirement,
        before: async () =>
          original
            ? once(original, {}, (bench) => inBox(bench, (box) => runCommand(box, bench.project, original)))
            : { passed: true, output: '', failures: [] },
        after: () => once([command, runs++], snapshot, run),
      };
      results.push(await ownCheck(command, trial));
    }

    const withdrawn = new Set(suite.withdrawn.map(({ id }) => id));
    for (const example of suite.cases.filter(({ id }) => !withdrawn.has(id))) {
      const run = (bench: Bench): ReturnType<typeof runCase> => runCase(example, bench);
      // An example that the code meets already may just as well show the fault.
      if ((await once(example, {}, run)).status === 'pass') continue;
      results.push({ ...headingOf(example), ...(await once(example, snapshot, run)) });
    }

    if (changed.length > 0 && isSmall(before) && before.has(target.entry) && after.has(target.entry)) {
      const kind = (await languageFor(target.language).kindOf(before)) ?? target.kind;
      const start = (bench: Bench): Promise<CheckResult> => probeStart({ ...bench, kind });
      if ((await once('start', {}, start)).status === 'pass') results.push(await once('start', snapshot, start));
    }

    const written = Object.keys(suite.files).filter(holdsTests);
    if (written.length > 0) {
      const onBase = await testsOn(suite.files, written);
      const passing = onBase.filter(({ status }) => status === 'pass').map(({ id }) => id);
      const tests = (await testsOn({ ...snapshot, ...suite.files }, written)).filter(({ id }) => !withdrawn.has(id));
      for (const test of tests) {
        // A review judges the change, so an older fault must not count against it.
        const isOld = repo.deliver === 'findings' && onBase.some((earlier) => failsAlike(earlier, test));
        results.push({ ...test, compares: !passing.includes(test.id), ...(isOld && notRun(failedBefore)) });
      }
    }
    return results.sort((a, b) => checkSources.indexOf(a.source) - checkSources.indexOf(b.source));
  }

  return async (request, signal) =>
    (await gather(request, signal)).map((result) => ({
      ...result,
      detail: maskSecrets(result.detail),
      ...(result.output && { output: maskSecrets(result.output) }),
    }));
}

function failsAlike(a: CheckResult, b: CheckResult): boolean {
  const unplaced = ({ detail }: CheckResult): string => detail.replace(/(?<=\bline |\.\w{1,4}:)\d+(?::\d+)?/g, '');
  return a.id === b.id && a.status === 'fail' && b.status === 'fail' && unplaced(a) === unplaced(b);
}

function somethingChanged(changed: boolean): CheckResult {
  const heading = {
    id: 'static:program',
    kind: 'program',
    source: 'static',
    title: 'There is a change',
    compares: false,
  } as const;
  if (changed) return { ...heading, status: 'pass', detail: '' };
  return { ...heading, status: 'fail', errorType: 'no-change', detail: 'Nothing has been changed.' };
}
