export interface Failure {
  /** The same before and after a change, so it has no line number. */
  name: string;
  /** What the runner printed about it. */
  lines: string[];
  location?: { path: string; line: number };
}

/**
 * The failures that lines of this pattern report; its groups together are the name. Some runners explain a failure
 * elsewhere, under a line that `isHeading` knows.
 */
export function reported(
  lines: string[],
  pattern: RegExp,
  isHeading?: (line: string, name: string) => boolean,
): Failure[] {
  return lines.flatMap((line, at) => {
    const name = pattern.exec(line)?.slice(1).join('');
    if (name === undefined) return [];
    const heading = isHeading ? lines.findIndex((each) => isHeading(each, name)) : -1;
    return [{ name, lines: [line, ...explanation(lines, heading < 0 ? at : heading)] }];
  });
}

function explanation(lines: string[], heading: number): string[] {
  const after = lines.slice(heading + 1, heading + 41);
  const end = after.findIndex((line) =>
    /^(?:_{3}|={5}|⎯|Ran \d+ tests?|---- |failures:$|FAIL\b|Test Suites:|[^.]+\.{4}.*(?:Passed|Failed|Skipped)$|\s*(?:(?:not )?ok \d|# Subtest|stack:|--- FAIL|● ))/.test(
      line,
    ),
  );
  return after.slice(0, end < 0 ? undefined : end).filter((line) => /[\p{L}\d]/u.test(line));
}

/** `a.ts(1,2): error …` or `a.py:1: error: …`; with a column the word is not needed, as in `a.go:1:2: …`. */
const compilerError =
  /^(?:\.\/)?(\S.*?)(?:\((\d+),\d+\): error|:(\d+)(?:(?::\d+)?(?::| -) error(?:\[\w+\])?:?|:\d+:(?! warning))) (.+)$/;

/** ESLint lists findings under the path of their file. */
const listedFinding = /^ +(\d+):\d+ +error +(.+)$/;
const fromMaven = /^\[ERROR\] (\S+\.java):\[(\d+)(?:,\d+)?\] (?:error: )?/;
/** javac names what it cannot find on a later line. */
const javacDetail = /^(?:\[ERROR\])? +(?:symbol|required|found):/;
const annotation = /^::error .*?file=([^,]+),line=(\d+).*?::(.+)$/;

/** What a compiler or a linter found. */
export function compilerErrors(lines: string[]): Failure[] {
  let heading = '';
  return lines.flatMap((printed, index) => {
    const line = printed.replace(fromMaven, '$1:$2: error: ');
    if (/^\S/.test(line)) heading = line;
    const listed = listedFinding.exec(line);
    const parts = listed
      ? [heading, ...listed.slice(1)]
      : (annotation.exec(line) ?? compilerError.exec(line))?.slice(1);
    const [path = '', at, message] = parts?.filter(Boolean) ?? [];
    if (!message) return [];
    const said = message.replace(/ {2,}/g, ' ');
    const shown = listed || line.startsWith('::') ? `${path}:${at}: ${said}` : line;
    return [
      {
        name: `${path}: ${said.replace(/(?<=\bline )\d+/g, '')}`,
        lines: [shown, ...lines.slice(index + 1, index + 4).filter((each) => javacDetail.test(each))],
        location: { path, line: Number(at) },
      },
    ];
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
