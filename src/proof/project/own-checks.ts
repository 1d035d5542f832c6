import { posix } from 'node:path';
import type { CheckResult } from '../../core/evidence.js';
import { added, type Failure } from '../../toolchains/failures.js';
import type { Ran } from '../../toolchains/run-command.js';
import type { Command } from '../../toolchains/units.js';
import { notRun } from '../bench.js';
import { clip } from '../detail.js';

interface Trial {
  /** The user named this command. */
  given: boolean;
  request: string;
  before(): Promise<Ran>;
  after(): Promise<Ran>;
}

const mostShown = 4;

/** One of the project's own checks, before and after. Only what newly fails counts, and only if it fails twice. */
export async function ownCheck(command: Command, trial: Trial): Promise<CheckResult> {
  const { dir, checks } = command;
  const where = dir === '.' ? '' : ` in ${dir}`;
  const heading = {
    id: trial.given ? 'user:test' : `project:${checks}:${dir}`,
    kind: trial.given ? 'command' : checks === 'tests' ? 'suite' : checks,
    source: checks === 'tests' ? 'user' : 'static',
    title: trial.given
      ? 'The test command'
      : `The project's ${checks === 'tests' ? 'tests' : checks === 'build' ? 'build' : 'type check'}${where}`,
    compares: false,
  } as const;
  const read = ({ failures }: Ran): Failure[] => failures;
  const [before, after] = [await trial.before(), await trial.after()];
  const old = read(before);
  if (after.passed) {
    // Tests that passed before as well show that nothing broke, not that the request was met.
    const compares = checks === 'tests' && (trial.given || !before.passed);
    return { ...heading, compares, status: 'pass', detail: before.passed ? '' : 'It failed before the change.' };
  }
  if (before.obstacle && after.obstacle) return { ...heading, ...notRun(after.obstacle) };
  const blind = !before.passed && (old.length === 0 || old.every(({ name }) => neverStarted.test(name)));
  if (blind && !trial.given && added(old, read(after)).length === 0) {
    return { ...heading, ...notRun(`It does not work here, with or without the change:\n${clip(before.output)}`) };
  }

  const excused = old.filter(({ name }) => checks !== 'tests' || !isAskedFor(name, trial.request));
  const fresh = (ran: Ran): Failure[] => {
    const named = read(ran);
    const news = added(excused, named);
    const unexplained = named.length === 0 || (ran.cutShort && !before.cutShort);
    if (ran.passed || news.length > 0 || !unexplained) return news;
    const cause = named.length > 0 ? ['It no longer runs to its end.'] : [];
    return [{ name: '', lines: [clip(ran.output, 30), ...cause] }];
  };
  const first = fresh(after);
  const again = first.length > 0 && checks === 'tests' ? await trial.after() : after;
  const second = new Set(fresh(again).map(({ name }) => name));
  const confirmed = first.filter(({ name }) => second.has(name));
  if (confirmed.length === 0) {
    if (again.cutShort) return { ...heading, ...notRun(`It does not run to its end here:\n${clip(again.output)}`) };
    const still = read(after).length - first.length;
    const remarks = [
      still > 0 && `Failed before the change as well: ${namesOf(added(first, read(after)))}`,
      first.length > 0 && `Failed once, and passed when run again: ${namesOf(first) || 'the command'}`,
    ];
    const compares = checks === 'tests' && !after.cutShort && added(read(after), old).length > 0;
    return { ...heading, compares, status: 'pass', detail: remarks.filter(Boolean).join('\n') };
  }
  const shown = confirmed.slice(0, mostShown);
  const more = confirmed.length > mostShown ? [`and ${confirmed.length - mostShown} more`] : [];
  return {
    ...heading,
    status: 'fail',
    errorType: checks === 'tests' ? 'test-failure' : 'type-error',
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
  return status === 'pass' && ['command', 'suite', 'types', 'build'].includes(kind) && detail !== '';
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
  const own = /^(\w+) \(|::(\w+)(?:\[.*)?$/.exec(name)?.slice(1).join('') ?? name.split(/ [>›] /).at(-1) ?? name;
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
