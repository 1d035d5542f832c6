/** How each runner names a failing test. The groups together are the name. */
const failureLines = [
  /^(?:FAILED|ERROR|SUBFAIL\S*) (\S+\.py(?:::.+?)?)(?: - .*)?$/, // pytest
  /^(?:FAIL|ERROR): (\S+ \(.+)$/, // unittest
  /^\s*not ok \d+ (?:- )?(?!.*# (?:TODO|SKIP))(.+)$/, // TAP
  /^\s*[✖✘] (?!failing tests:|\d+ problems?)(.+)$/, // node:test, ava
  /^\s*FAIL +(\S+(?: > .+| \[ .+)?)$/, // vitest, jest
  /^\s*● (?!Console)(.+)$/, // jest
  /^\s*--- FAIL: (\S+)|^FAIL\t(\S+ \[\w+ failed\])/, // go
  /^test (.+) \.\.\. FAILED$/, // cargo
];
/** Mocha numbers its failures, and spreads each one's name over several lines. */
const mochaFailure = /^ {2}\d+\) ((?:.*\n){0,8}?.*):$/gm;
const typeError = /^(\S.*?)(?:\((\d+),\d+\)|:(\d+)(?::\d+)?)(?::| -) error:? (.+)$/;
const longestLine = 600;

export interface Failure {
  /** The same before and after a change, so it has no line number. */
  name: string;
  /** What the runner printed about it. */
  lines: string[];
  location?: { path: string; line: number };
}

export function failedTests(output: string): Failure[] {
  const lines = output.split('\n').map((line) => line.slice(0, longestLine).trimEnd());
  const failures = lines.flatMap((line, at): Failure[] => {
    const match = failureLines.reduce<RegExpExecArray | null>((found, pattern) => found ?? pattern.exec(line), null);
    return match ? [{ name: match.slice(1).join(''), lines: explanation(lines, at) }] : [];
  });
  const summary = lines.slice(lines.findIndex((line) => /^ {2}\d+ failing$/.test(line)) >>> 0).join('\n');
  for (const { 1: name = '', index } of summary.matchAll(mochaFailure))
    failures.push({
      name: name.replace(/\s+/g, ' '),
      lines: summary
        .slice(index, index + 1500)
        .split('\n')
        .slice(0, 12),
    });
  return failures;
}

/** Some runners explain a failure away from the line that reports it, under a heading of its own. */
function headingOf(report: string): ((line: string) => boolean) | undefined {
  const pytest = /^(?:FAILED|ERROR) (?:\S+?::)?(.+?)(?: - |$)/.exec(report)?.[1]?.replaceAll('::', '.');
  if (pytest) return (line) => line.startsWith('_') && line.includes(` ${pytest} _`);
  const cargo = /^test (.+) \.\.\. FAILED$/.exec(report)?.[1];
  if (cargo) return (line) => line === `---- ${cargo} stdout ----`;
  // The package that does not compile may be one that this one imports.
  return /^FAIL\t\S+ \[\w+ failed\]/.test(report) ? (line) => line.startsWith('# ') : undefined;
}

function explanation(lines: string[], at: number): string[] {
  const isHeading = headingOf(lines[at] ?? '');
  const heading = isHeading ? lines.findIndex(isHeading) : -1;
  const after = lines.slice((heading < 0 ? at : heading) + 1).slice(0, 40);
  const end = after.findIndex((line) =>
    /^(?:_{3}|={5}|⎯|Ran \d+ tests?|---- |failures:$|FAIL\b|Test Suites:|\s*(?:(?:not )?ok \d|# Subtest|stack:|--- FAIL|● ))/.test(
      line,
    ),
  );
  return [lines[at] ?? '', ...after.slice(0, end < 0 ? undefined : end).filter((line) => /[\p{L}\d]/u.test(line))];
}

export function typeErrors(output: string): Failure[] {
  return output.split('\n').flatMap((line) => {
    const [, path = '', first, second, message] = typeError.exec(line.slice(0, longestLine)) ?? [];
    return message
      ? [{ name: `${path}: ${message}`, lines: [line], location: { path, line: Number(first ?? second) } }]
      : [];
  });
}

/** What `after` has and `before` lacks. Names may repeat, so each earlier one excuses only one. */
export function added<Item extends { name: string }>(before: Item[], after: Item[]): Item[] {
  const excused = new Map<string, number>();
  for (const { name } of before) excused.set(name, (excused.get(name) ?? 0) + 1);
  return after.filter(({ name }) => {
    excused.set(name, (excused.get(name) ?? 0) - 1);
    return (excused.get(name) ?? 0) < 0;
  });
}
